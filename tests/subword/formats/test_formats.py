import gzip
import itertools
import json
import pickle
from functools import partial
from pathlib import Path

import pytest
import tiktoken
import tiktoken.load
import tokenizers

import leantok
from leantok import Tokenizer
from leantok.subword.steps.splitters.patterns import PATTERNS
from tests.subword.oracles import added_token, byte_level, document

KEPT = Path(__file__).parents[2] / "formats"
TEXT = "It's  1234567 น้ำท่วม 中文，<|end|>\n\n  the end \n "


@pytest.fixture(scope="module")
def tok(sample_lines):
    return leantok.train_bpe(sample_lines, 700, special_tokens=["<|end|>"])


@pytest.mark.parametrize("pattern", [*PATTERNS, r"\p{L}+|\p{N}{1,3}+|\s+$"])
def test_exports_give_our_ids_in_tokenizers_and_tiktoken(pattern, sample_lines, tmp_path, monkeypatch):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", "")
    ours = leantok.train_bpe([*sample_lines, "1234567 \n  " * 99], 700, pattern=pattern, special_tokens=["<|end|>"])
    ours.save(tmp_path / "ours.json")
    ours.save(tmp_path / "ours.tiktoken")
    ranks = tiktoken.load.load_tiktoken_bpe(str(tmp_path / "ours.tiktoken"))
    encoding = tiktoken.Encoding(
        "ours", pat_str=ours.pattern, mergeable_ranks=ranks, special_tokens=ours.special_tokens
    )
    hugging_face = tokenizers.Tokenizer.from_file(str(tmp_path / "ours.json"))
    from_json = Tokenizer.load(tmp_path / "ours.json")
    from_ranks = Tokenizer.load(tmp_path / "ours.tiktoken", pattern=pattern, special_tokens=["<|end|>"])
    for text in [TEXT, *sample_lines]:
        ids = ours.encode(text, allowed_special="all")
        assert ids == hugging_face.encode(text).ids == encoding.encode(text, allowed_special="all")
        assert ids == from_json.encode(text, allowed_special="all") == from_ranks.encode(text, allowed_special="all")
        assert ours.decode(ids) == hugging_face.decode(ids, skip_special_tokens=False)


def test_special_ids_after_a_gap_survive_json(tok):
    spaced = Tokenizer.from_ranks(tok.mergeable_ranks(), pattern="gpt4", special_tokens={"<b>": 900, "<a>": 800})
    assert tokenizers.Tokenizer.from_str(json.dumps(spaced.to_json())).encode("<a><b>").ids == [800, 900]
    assert Tokenizer.from_json(spaced.to_json()).mergeable_ranks() == tok.mergeable_ranks()


def test_what_a_format_cannot_hold_is_said(tmp_path):
    with pytest.raises(ValueError, match="cannot tell them apart"):
        Tokenizer.from_merges([97, 98], pattern="gpt4", special_tokens=["ab"]).save(tmp_path / "same.json")
    with pytest.warns(UserWarning, match="cannot hold nfc"):
        source = document([], normalizer={"type": "NFC"}, pre_tokenizer=byte_level())
        Tokenizer.from_json(source).save(tmp_path / "nfc.tiktoken")
    with pytest.raises(ValueError, match=r"saved as \.leantok, .*\.json"):
        Tokenizer.from_json(source).save(tmp_path / "tokenizer.bin")
    assert [path.name for path in tmp_path.iterdir()] == ["nfc.tiktoken"]


def test_a_folder_brings_its_settings_and_leantok_keeps_them(tok, tmp_path):
    tok.save(tmp_path / "tokenizer.json")
    (tmp_path / "tokenizer_config.json").write_text('{"eos_token": "<|end|>"}')
    (tmp_path / "chat_template.jinja").write_text("{{ messages }}")
    Tokenizer.load(tmp_path).save(tmp_path / "model.LEANTOK")
    assert Tokenizer.load(tmp_path / "model.LEANTOK").settings == {
        "eos_token": "<|end|>",
        "chat_template": "{{ messages }}",
    }


def test_a_mapped_tokenizer_pickles_by_reference_with_its_added_tokens(tok, tmp_path):
    tok.save(tmp_path / "t.leantok")
    mapped = Tokenizer.load(tmp_path / "t.leantok", special_tokens=["<new>"])
    pickled = pickle.dumps(mapped)
    assert len(pickled) < 2000
    assert pickle.loads(pickled).encode(TEXT + "<new>", allowed_special=["<new>"]) == [*tok.encode(TEXT), 700]
    mapped.save(tmp_path / "t.leantok")  # over its own file
    assert mapped.encode(TEXT) == tok.encode(TEXT)


def test_loading_leantok_imports_nothing_heavy(tok, tmp_path, python):
    tok.save(tmp_path / "t.leantok")
    code = "import sys; before = set(sys.modules); import leantok; leantok.Tokenizer.load(sys.argv[1]).encode('น้ำ');"
    code += "print({'json', 're', 'regex', 'numpy', 'typing', 'enum'} & set(sys.modules) - before)"
    assert python("-c", code, tmp_path / "t.leantok").stdout == "set()\n"


@pytest.mark.parametrize("name", ["t.tiktoken", "t.json"])
def test_a_file_saved_on_windows_reads_the_same(tok, tmp_path, name):
    tok.save(tmp_path / name)
    (tmp_path / "renamed").write_bytes(b"\xef\xbb\xbf\n" + (tmp_path / name).read_bytes().replace(b"\n", b" \r\n\r\n"))
    assert Tokenizer.load(tmp_path / "renamed", pattern="gpt4").encode(TEXT) == tok.encode(TEXT)


@pytest.mark.parametrize(
    ("name", "contents", "cause"),
    [
        ("t.tiktoken", b"", "empty"),
        ("t.tiktoken", b"YQ== 0\nYg== x\n", "line 2: expected"),
        ("t.tiktoken", b"YQ== 0\nY!g== 1\n", "line 2: expected"),
        ("t.tiktoken", b"YQ== 0\nYQ== 1\n", "twice"),
        ("t.tiktoken", b"YQ== 0\nYg== 0\n", "both have the ID 0"),
        ("t.tiktoken", b"YQ== 99999999999\n", "IDs are whole numbers"),
        ("t.leantok", b"", "empty"),
        ("t.leantok", b"YQ== 0\n", "not a leantok"),
        ("t.json", b'{"model": {"vocab"', "not valid JSON"),
        pytest.param("t.json", b"[" * 100_000, "not valid JSON", id="nested"),
        ("t.json", b'{"model": {"vocab": {"a": 0, "b"', "not valid JSON"),
        ("t.json", b"[]", "JSON object"),
        ("t.json", b"{}", "'model' is missing"),
        ("t.json", b'{"model": "BPE"}', "not a valid tokenizer.json"),
        pytest.param("t.json", json.dumps(document([], model={"merges": ["a b"]})).encode(), "merge 'a b'", id="merge"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, name, contents, cause):
    (tmp_path / name).write_bytes(contents)
    with pytest.raises(ValueError, match=f"{name}.*{cause}"):
        Tokenizer.load(tmp_path / name, pattern="gpt4")


@pytest.mark.parametrize("options", [{}, {"indent": 8, "sort_keys": True}, {"ensure_ascii": False}])
def test_json_read_in_slices_equals_json_read_whole(tmp_path, options):
    tokens = [bytes(token) for token in itertools.product(b'"\\,]}{[:\xe0', repeat=4)]
    source = document(
        [(token[:i], token[i : i + 1]) for token in tokens for i in (1, 2, 3)], added_tokens=[added_token('"model":{')]
    )
    (tmp_path / "t.json").write_text(json.dumps(source, **options), encoding="utf-8")
    assert Tokenizer.load(tmp_path / "t.json").to_json() == Tokenizer.from_json(source).to_json()
    (tmp_path / "t.json").write_text(json.dumps(source, **options).replace(": 6000,", ": 6000"), encoding="utf-8")
    with pytest.raises(ValueError, match="not valid JSON"):
        Tokenizer.load(tmp_path / "t.json")


def test_a_pattern_is_never_guessed_or_overridden(tok, tmp_path):
    tok.save(tmp_path / "t.tiktoken")
    tok.save(tmp_path / "t.leantok")
    with pytest.raises(ValueError, match="give a pattern"):
        Tokenizer.load(tmp_path / "t.tiktoken")
    with pytest.raises(ValueError, match="its own way to split"):
        Tokenizer.load(tmp_path / "t.leantok", pattern="gpt2")


def test_damage_is_never_copied(tok, tmp_path):
    tok.save(tmp_path / "t.leantok")
    data = (tmp_path / "t.leantok").read_bytes()
    (tmp_path / "t.leantok").write_bytes(data.replace(b"ABCDEFG", b"ABCDEFg"))
    damaged = Tokenizer.load(tmp_path / "t.leantok")
    copies = [partial(damaged.save, tmp_path / f"copy{suffix}") for suffix in (".leantok", ".json", ".tiktoken")]
    copies += damaged.to_json, damaged.mergeable_ranks, partial(Tokenizer.from_merges, [], pattern="", base=damaged)
    for make_copy in copies:
        with pytest.raises(ValueError, match="checksum"):
            make_copy()
    assert len(list(tmp_path.iterdir())) == 1


def test_truncation_and_padding_are_kept_and_not_applied(tok, tmp_path):
    peer = tokenizers.Tokenizer.from_str(json.dumps(tok.to_json()))
    peer.enable_truncation(3)
    peer.enable_padding(length=99, pad_id=699)
    source = json.loads(peer.to_str())
    Tokenizer.from_json(source).save(tmp_path / "t.leantok")
    Tokenizer.load(tmp_path / "t.leantok").save(tmp_path / "t.json")
    saved = json.loads((tmp_path / "t.json").read_bytes())
    assert (saved["truncation"], saved["padding"]) == (source["truncation"], source["padding"])
    assert Tokenizer.load(tmp_path / "t.json").encode(TEXT) == tok.encode(TEXT)


def test_format_1_still_opens(tmp_path):
    (tmp_path / "kept").write_bytes(gzip.decompress((KEPT / "tokenizer-v1.leantok.gz").read_bytes()))
    kept = Tokenizer.load(tmp_path / "kept", verify=True)
    ids = kept.encode("the น้ำ 中文 e\u0301<|end|>", allowed_special="all")
    assert ids == [116, 268, 32, 258, 262, 256, 179, 32, 271, 173, 230, 150, 135, 32, 195, 169, 329]
    assert kept.decode(ids) == "the น้ำ 中文 é<|end|>"
