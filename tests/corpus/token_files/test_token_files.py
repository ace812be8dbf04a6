import gzip
import hashlib
import json
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leantok import Tokenizer, encode_files, read_texts
from leantok.cli import main
from leantok.corpus.token_files import writing as token_files
from leantok.corpus.token_files.description import downgrade_manifest
from leantok.corpus.token_files.reading import TokenFile, file_names
from leantok.corpus.token_files.writing import encode_texts
from tests import vocabularies

KEPT = Path(__file__).parents[2] / "formats" / "tokens-v1.bin"
BYTES = {bytes([byte]): byte for byte in range(256)}
AWKWARD = "  ไทย \r\n\r\n   \t word's 12345 e\u0301 <|end|> <|endoftext|>中文。\n\n\n  end  "

pieces = st.sampled_from(["the", " ", "   ", "\r\n", "\n", "ภาษา", "น้ำ", "中文", "12", "'s", "!", "<|end|>"])


def contents(path):
    return [Path(name).read_bytes() for name in file_names(path)]


def documents_in(path):
    tokens = TokenFile.open(path, verify=True)
    return [tokens.document(index).tolist() for index in range(tokens.manifest["documents"])]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "tokens.bin"


@pytest.fixture
def written(tok, sample_path, out):
    encode_files(tok, sample_path, out, documents="line", separator="<|end|>")
    return out


def test_numpy_reads_the_file_and_the_manifest_describes_it(tok, sample_path, out):
    manifest = encode_files(tok, [sample_path], out)
    ids = tok.encode(sample_path.read_bytes().decode())
    assert np.memmap(out, np.uint16, "r").tolist() == ids
    assert manifest == json.loads(contents(out)[1])
    assert (manifest["dtype"], manifest["tokens"], manifest["documents"]) == ("uint16", len(ids), 1)
    assert manifest["sha256"] == hashlib.sha256(out.read_bytes()).hexdigest()


@given(st.lists(pieces, min_size=1, max_size=40), st.sampled_from(["line", "paragraph", "file"]), st.integers(1, 50))
def test_each_document_gets_the_ids_of_one_call_at_any_buffer_size(tok, tmp_path_factory, parts, documents, size):
    text, out = (tmp_path_factory.getbasetemp() / name for name in ("buffers.txt", "buffers.bin"))
    text.write_bytes("".join(parts).encode())
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(token_files, "BATCH_SIZE", size)
        encode_files(tok, text, out, documents=documents, separator="<|end|>", threads=1 + size % 3)
    assert documents_in(out) == [[*tok.encode(document), 599] for document in read_texts(text, documents=documents)]


@pytest.mark.parametrize("name", ["gpt2", "qwen", "modernbert", "mistral"])
def test_real_vocabularies_are_cut_without_changing_an_id(name, tmp_path, out, monkeypatch):
    tok, text = vocabularies.load(name), AWKWARD * 5
    (tmp_path / "a.txt").write_bytes(text.encode())
    for size in (1, 7, 30, 100):
        monkeypatch.setattr(token_files, "BATCH_SIZE", size)
        encode_files(tok, tmp_path / "a.txt", out)
        assert documents_in(out) == [tok.encode(text)]


def test_empty_records_keep_their_place_in_the_index(tok, tmp_path, out):
    (tmp_path / "a.jsonl").write_text('{"body": ""}\n{"body": "a\\ud83d"}\n{"body": ""}\n')
    encode_files(tok, tmp_path / "a.jsonl", out, field="body")
    assert documents_in(out) == [[], tok.encode("a\ufffd"), []]


@pytest.mark.parametrize("documents", ["line", "file"])
def test_executors_give_the_same_bytes(tok, sample_path, tmp_path, out, monkeypatch, dask_client, documents):
    (tmp_path / "a.gz").write_bytes(gzip.compress(AWKWARD.encode()))
    texts = read_texts([sample_path, tmp_path / "a.gz"], documents=documents)
    encode_files(tok, texts, out, separator=599, threads=1)
    expected = contents(out)
    monkeypatch.setattr(token_files, "BATCH_SIZE", 500)
    monkeypatch.setattr(token_files, "SHARD_SIZE", texts.weight // 5)
    with ThreadPoolExecutor(3) as pool:
        for executor in (pool, dask_client.get_executor()):
            encode_files(tok, texts, out, separator=599, executor=executor)
            assert contents(out) == expected


@pytest.mark.parametrize(("size", "dtype"), [(65_536, "uint16"), (70_000, "uint32")])
def test_ids_never_wrap(tmp_path, out, size, dtype):
    letters = [bytes([byte]) for byte in b"abcdefghijklmnopq"]
    words = letters
    ranks = dict(BYTES)
    while len(ranks) < size:
        words = [word + letter for word in words for letter in letters][: size - len(ranks)]
        ranks |= {word: rank for rank, word in enumerate(words, len(ranks))}
    (tmp_path / "a.txt").write_bytes(words[-1])
    manifest = encode_files(Tokenizer.from_ranks(ranks, pattern="gpt4"), tmp_path / "a.txt", out)
    assert manifest["dtype"] == dtype
    assert np.fromfile(out, dtype).tolist() == [size - 1]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (b"", {"separator": 0}, r"bad\.txt is empty"),
        (b"fine\n" * 100_000 + b"\xff", {}, r"bad\.txt:100001"),
        (b"a", {"separator": "<|other|>"}, r"not one \(special tokens: <\|end\|>\)"),
        (b"a", {"separator": 600}, "600"),
    ],
    ids=["empty", "invalid", "separator", "separator ID"],
)
def test_bad_input_leaves_the_earlier_output_as_it_was(tok, written, tmp_path, content, options, cause):
    before = contents(written)
    (tmp_path / "bad.txt").write_bytes(content)
    with pytest.raises(ValueError, match=cause):
        encode_files(tok, tmp_path / "bad.txt", written, **options)
    assert contents(written) == before
    assert len(list(tmp_path.iterdir())) == 4


def test_the_manifest_never_replaces_an_input(tok, tmp_path):
    (tmp_path / "data.json").write_text('{"text": "a"}')
    with pytest.raises(ValueError, match=r"data\.json is an input"):
        encode_files(tok, tmp_path / "data.json", tmp_path / "data")


@pytest.mark.parametrize(
    ("damage", "options", "cause"),
    [
        (lambda data: data[:-1], {}, "no whole number of uint16 IDs"),
        (lambda data: data[:-2], {}, "is truncated"),
        (lambda data: data + b"\0\0", {}, "is too long"),
        (lambda data: data[:4] + b"\x58\x02" + data[6:], {"vocab_size": 600}, "token 2: ID 600 is past the vocabulary"),
        (lambda data: bytes([data[0] ^ 1]) + data[1:], {"verify": True}, "SHA-256"),
    ],
)
def test_a_damaged_file_is_refused(written, damage, options, cause):
    written.write_bytes(damage(written.read_bytes()))
    with pytest.raises(ValueError, match=cause):
        TokenFile.open(written, **options)


def test_a_damaged_index_is_refused(written):
    index = Path(file_names(written)[2])
    index.write_bytes(b"\xff" * 8 + index.read_bytes()[8:])
    with pytest.raises(ValueError, match="damaged at document 0"):
        TokenFile.open(written).document(0)
    with pytest.raises(ValueError, match=r"\.idx is damaged"):
        TokenFile.open(written, verify=True)


@pytest.mark.parametrize("change", [{"dtype": ["uint16"]}, {"tokens": "7"}, {"sha256": None}])
def test_a_damaged_manifest_is_refused_by_field(written, change):
    manifest = Path(file_names(written)[1])
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(ValueError, match=f'no valid "{next(iter(change))}"'):
        TokenFile.open(written)


def test_a_bare_file_opens_once_the_vocabulary_is_known(out):
    np.array([1, 2, 3], "<u2").tofile(out)
    assert TokenFile.open(out, vocab_size=4).document(0).tolist() == [1, 2, 3]
    with pytest.raises(FileNotFoundError, match=r"tokens\.bin\.json"):
        TokenFile.open(out)


def test_a_token_file_pickles_by_reference(written):
    tokens = TokenFile.open(written)
    ids, pickled = tokens.ids.tolist(), pickle.dumps(tokens)
    assert len(pickled) < 1000 < len(ids)
    assert pickle.loads(pickled).ids.tolist() == ids


def test_version_1_still_opens():
    tokens = TokenFile.open(KEPT, verify=True)
    tokens.check_tokenizer(Tokenizer.from_ranks(BYTES, pattern="gpt4"))
    assert documents_in(KEPT) == [[*"ไทย\n".encode(), 0], [*"中文\n".encode(), 0]]


def test_the_commands_give_the_text_back(tok_path, sample_path, sample_lines, out, capsysbinary):
    assert main(["encode", str(tok_path), str(sample_path), "-o", str(out), "--documents", "line"]) == 0
    assert main(["decode", str(tok_path), str(out)]) == 0
    assert capsysbinary.readouterr().out == sample_path.read_bytes()
    assert main(["decode", str(tok_path), str(out), "--document", "2"]) == 0
    assert capsysbinary.readouterr().out.decode() == sample_lines[2]


def test_decode_takes_off_the_space_that_sentencepiece_adds(tmp_path, out, capsysbinary, monkeypatch):
    monkeypatch.setattr("leantok.cli.decode.BLOCK_TOKENS", 2)
    tokenizer, text = str(vocabularies.json_path("mistral")), "one two ไทย three\nfour five\n".encode()
    (tmp_path / "a.txt").write_bytes(text)
    assert main(["encode", tokenizer, str(tmp_path / "a.txt"), "-o", str(out), "--documents", "line"]) == 0
    assert main(["decode", tokenizer, str(out)]) == 0
    assert capsysbinary.readouterr().out == text


def test_encode_runs_on_a_scheduler(tok, tok_path, sample_path, out, dask_client):
    address = dask_client.scheduler.address
    assert main(["encode", str(tok_path), str(sample_path), "-o", str(out), "--scheduler", address]) == 0
    assert documents_in(out) == [tok.encode(sample_path.read_bytes().decode())]


def test_decode_refuses_another_tokenizer_of_the_same_size(written, tmp_path, capsys):
    pairs = {bytes([97 + rank // 26, 97 + rank % 26]): 256 + rank for rank in range(344)}
    Tokenizer.from_ranks(BYTES | pairs, pattern="gpt4").save(tmp_path / "other.leantok")
    assert main(["decode", str(tmp_path / "other.leantok"), str(written)]) == 1
    printed = capsys.readouterr()
    assert "another tokenizer" in printed.err
    assert not printed.out


def test_a_downgraded_manifest_is_the_release_s(out):
    encode_texts(Tokenizer.from_ranks(BYTES, pattern="gpt4"), ["ไทย\n", "中文\n"], out, separator=0)
    downgrade_manifest(out)
    assert contents(out) == contents(KEPT)


def test_version_2_still_opens_and_knows_its_tokenizer():
    tokens = TokenFile.open(KEPT.with_name("tokens-v2.bin"), verify=True)
    tokens.check_tokenizer(Tokenizer.from_ranks(BYTES, pattern="gpt4"))
    assert documents_in(tokens.path) == documents_in(KEPT)


def test_a_file_is_tied_to_every_token_and_to_the_pattern(tok, out):
    ours, theirs = (Tokenizer.from_merges([*pair], pattern="gpt4", base=tok) for pair in (b"qz", b"zq"))
    encode_texts(ours, ["qz"], out)
    with pytest.raises(ValueError, match="another tokenizer"):
        TokenFile.open(out).check_tokenizer(theirs)
    encode_texts(Tokenizer.from_ranks(BYTES, pattern="gpt4"), ["a"], out)
    with pytest.raises(ValueError, match="another tokenizer"):
        TokenFile.open(out).check_tokenizer(Tokenizer.from_ranks(BYTES, pattern="gpt2"))


@pytest.mark.parametrize("suffix", [".leantok", ".json"])
def test_its_tokenizer_is_known_in_another_format_and_with_more_special_tokens(tok, written, tmp_path, suffix):
    tok.save(tmp_path / f"saved{suffix}")
    again = Tokenizer.load(tmp_path / f"saved{suffix}", special_tokens=["<|new|>", "a"])
    assert again.vocab_size == tok.vocab_size + 1
    TokenFile.open(written).check_tokenizer(again)


def test_an_open_file_goes_on_reading_what_it_opened(tok, out):
    encode_texts(tok, ["a", "bc"], out)
    tokens = TokenFile.open(out)
    pickled = pickle.dumps(tokens)
    encode_texts(tok, ["xy", "z"], out)
    assert tokens.document(1).tolist() == tok.encode("bc")
    assert np.concatenate(list(tokens.blocks())).tolist() == tok.encode("a") + tok.encode("bc")
    with pytest.raises(ValueError, match="was replaced"):
        pickle.loads(pickled)


def test_any_iterable_gives_the_files_of_encode_files(tok, written, sample_lines, tmp_path):
    from datasets import Dataset

    for texts in (iter(sample_lines), np.array(sample_lines), Dataset.from_dict({"text": sample_lines})["text"]):
        encode_texts(tok, texts, tmp_path / "other.bin", separator="<|end|>", threads=2)
        assert contents(tmp_path / "other.bin") == contents(written)


@pytest.mark.parametrize(
    ("texts", "cause"), [("one", "not one str"), (["a", None], "text 1 must be a str"), ({"text": ["a"]}, "its column")]
)
def test_what_is_no_iterable_of_texts_is_refused(tok, out, texts, cause):
    with pytest.raises(TypeError, match=cause):
        encode_texts(tok, texts, out)
    assert not list(out.parent.iterdir())


def test_records_that_workers_skip_are_counted_once(tok, tmp_path, out, monkeypatch):
    (tmp_path / "a.jsonl").write_text('{"text": "a"}\n{"text": null}\n' * 5)
    monkeypatch.setattr(token_files, "SHARD_SIZE", 40)
    with ThreadPoolExecutor(2) as pool, pytest.warns(UserWarning, match="skipped 5 records") as caught:
        assert encode_files(tok, tmp_path / "a.jsonl", out, missing="skip", executor=pool)["documents"] == 5
    assert len(caught) == 1


@pytest.mark.parametrize("size", [7, 300, 1 << 18])
@pytest.mark.parametrize("layout", ["flat", "megatron"])
def test_validation_holds_out_whole_documents_by_their_hash(tok, sample_lines, out, monkeypatch, size, layout):
    monkeypatch.setattr(token_files, "BATCH_SIZE", size)
    texts = [*sample_lines, "", *sample_lines[:9]]
    manifest = encode_texts(tok, texts, out, separator=599, validation=0.3, layout=layout, threads=2)
    sides = [[], []]
    for text in texts:
        sides[int(hashlib.sha256(text.encode()).hexdigest(), 16) < 0.3 * 2**256].append([*tok.encode(text), 599])
    assert [documents_in(out), documents_in(out.with_name("tokens.val.bin"))] == sides
    assert (manifest["documents"], manifest["validation"]["documents"]) == tuple(map(len, sides))
    with pytest.warns(UserWarning, match=r"tokens\.val\.bin was not written with"):
        encode_texts(tok, texts, out)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"validation": 0.01}, "would hold out none of the documents, of which there are 1"),
        ({"validation": 1}, "from 0 to below 1"),
        ({"validation": float("nan")}, "from 0 to below 1"),
        ({"layout": "nemo"}, "not one of flat, megatron"),
    ],
)
def test_a_split_or_layout_that_cannot_be_made_is_refused(tok, sample_path, out, options, cause):
    with pytest.raises(ValueError, match=cause):
        encode_files(tok, sample_path, out, **options)
    assert not list(out.parent.iterdir())
