import hashlib
import pickle
import shutil

import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st

import leantok
from leantok.compat.tiktoken import Encoding, encoding_name_for_model, get_encoding
from leantok.compat.tiktoken.load import load_tiktoken_bpe
from tests import vocabularies

tiktoken = pytest.importorskip("tiktoken")

SPECIAL = {"<|endoftext|>": 500, "<|fim|>": 502, "§": 503}
TEXT = "hello ภาษาไทย 中文🙂"

texts = st.lists(st.sampled_from([*SPECIAL, "<|", "the", " ", "น้ำ", "中", "\ud83d"]), max_size=8).map("".join)
choices = st.just("all") | st.frozensets(st.sampled_from([*SPECIAL, "the"]))


@pytest.fixture(scope="module")
def arguments(sample_lines):
    tok = leantok.train_bpe(sample_lines, 500)
    return {"pat_str": tok.pattern, "mergeable_ranks": tok.mergeable_ranks(), "special_tokens": SPECIAL}


@pytest.fixture(scope="module")
def ours(arguments):
    return Encoding("sample", **arguments)


@pytest.fixture(scope="module")
def theirs(arguments):
    return tiktoken.Encoding("sample", **arguments)


def outcome(call, encoding):
    try:
        return call(encoding)
    except (ValueError, KeyError) as error:
        return type(error)


@given(texts, choices, choices)
def test_special_tokens_follow_tiktokens_rules(ours, theirs, text, allowed, disallowed):
    rules = {"allowed_special": allowed, "disallowed_special": disallowed}
    for call in (lambda e: e.encode(text, **rules), lambda e: e.encode_batch(["a", text], num_threads=2, **rules)):
        assert outcome(call, ours) == outcome(call, theirs)


@pytest.mark.parametrize(
    "call",
    [
        repr,
        lambda e: (e.name, e.n_vocab, e.max_token_value, e.eot_token, e.special_tokens_set),
        lambda e: (e._pat_str, e._mergeable_ranks, e._special_tokens, e.token_byte_values()),
        lambda e: [e.is_special_token(token) for token in (0, 500, 501)],
        lambda e: (e.encode_ordinary("a<|fim|>"), e.encode_ordinary_batch([TEXT, "", "§"])),
        lambda e: (e.encode_to_numpy(TEXT).tolist(), e.encode_to_numpy(TEXT).dtype),
        lambda e: [e.encode_single_token(token) for token in ("a", b"\xff", "<|fim|>")],
        lambda e: e.encode_single_token(TEXT),
        lambda e: e.encode_single_token(b"\xff\xfe\xff"),
        lambda e: (e.decode([0xE0, 500]), e.decode_bytes([0xE0]), e.decode_tokens_bytes(e.encode(TEXT))),
        lambda e: e.decode([0xE0], errors="strict"),
        lambda e: e.decode([501]),
        lambda e: e.decode_single_token_bytes(9999),
        lambda e: e.decode_with_offsets(e.encode(TEXT)),
        lambda e: (e.decode_batch([[97], []]), e.decode_bytes_batch([[97], [502]])),
        lambda e: pickle.loads(pickle.dumps(e)).encode(TEXT + "§", allowed_special="all"),
    ],
)
def test_each_call_gives_tiktokens_result_or_its_error(ours, theirs, call):
    assert outcome(call, ours) == outcome(call, theirs)


def test_the_error_names_the_first_disallowed_token(ours):
    with pytest.raises(ValueError, match=r"disallowed special token '<\|fim\|>'"):
        ours.encode("a<|fim|><|endoftext|>")


def test_a_wrong_explicit_size_is_refused(arguments):
    with pytest.raises(ValueError, match="explicit_n_vocab is 504, but there are 503"):
        Encoding("sample", **arguments, explicit_n_vocab=504)


def test_an_encoding_loads_from_a_file(ours, tmp_path):
    ours.tokenizer.save(tmp_path / "sample.leantok")
    loaded = Encoding.load(tmp_path / "sample.leantok")
    assert (loaded.name, loaded.encode(TEXT), loaded.eot_token) == ("sample", ours.encode(TEXT), 500)


def test_ranks_load_from_a_file_and_its_hash_is_checked(ours, arguments, tmp_path):
    ours.tokenizer.save(path := tmp_path / "sample.tiktoken")
    assert load_tiktoken_bpe(path, hashlib.sha256(path.read_bytes()).hexdigest()) == arguments["mergeable_ranks"]
    with pytest.raises(ValueError, match="SHA-256 is not"):
        load_tiktoken_bpe(path, "0" * 64)


@pytest.fixture
def cache(monkeypatch):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(vocabularies.path("cl100k").parent))


@pytest.mark.parametrize("name", ["cl100k_base", "o200k_harmony"])
def test_a_published_encoding_comes_from_tiktokens_cache(cache, name):
    ours, theirs = get_encoding(name), tiktoken.get_encoding(name)
    assert (ours.name, ours.n_vocab, ours._special_tokens) == (name, theirs.n_vocab, theirs._special_tokens)
    text = TEXT + "<|endofprompt|><|reserved_200018|>"
    assert ours.encode(text, allowed_special="all") == theirs.encode(text, allowed_special="all")
    assert get_encoding(name) is ours


def test_gpt2_comes_from_its_spelt_vocabulary(monkeypatch, tmp_path):
    name = hashlib.sha1(b"https://openaipublic.blob.core.windows.net/gpt-2/encodings/main/encoder.json").hexdigest()
    shutil.copy(vocabularies.hub_file(vocabularies.ON_THE_HUB["gpt2"], "vocab.json"), tmp_path / name)
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path))
    theirs = tokenizers.Tokenizer.from_file(str(vocabularies.path("gpt2")))
    assert (
        get_encoding("gpt2").encode(TEXT + "<|endoftext|>", allowed_special="all")
        == theirs.encode(TEXT + "<|endoftext|>").ids
    )


def test_an_encoding_that_is_not_cached_or_is_damaged_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(tmp_path))
    with pytest.raises(FileNotFoundError, match="cl100k_base is not in tiktoken's cache"):
        get_encoding("cl100k_base")
    (tmp_path / vocabularies.path("cl100k").name).write_bytes(b"YQ== 0\n")
    with pytest.raises(ValueError, match="SHA-256 differs"):
        get_encoding("cl100k_base")
    with pytest.raises(ValueError, match="unknown encoding 'cl200k'"):
        get_encoding("cl200k")


def test_models_have_tiktokens_encodings():
    prefixes = [prefix + "x" for prefix in tiktoken.model.MODEL_PREFIX_TO_ENCODING]
    for model in (*tiktoken.model.MODEL_TO_ENCODING, *prefixes, "gpt-3", "o1x"):
        assert outcome(encoding_name_for_model, model) == outcome(tiktoken.encoding_name_for_model, model)
