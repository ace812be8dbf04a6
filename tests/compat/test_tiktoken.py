import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

import leantok
from leantok.compat.tiktoken import Encoding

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
