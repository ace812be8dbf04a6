import bz2
import gzip
import io
import json
import lzma
import os
import pickle
import sys
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from leantok import read_texts
from leantok.corpus import records

TEXT = "ภาษาไทย\n中文\r\n\nlast\u2028line"
LINES = ["ภาษาไทย\n", "中文\r\n", "\n", "last\u2028line"]
COMPRESSORS = {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress}

layouts = st.lists(st.sampled_from(["a", "ก", "🙂", " ", "\t", "\n", "\r", "\r\n", "\n\n", "\ufeff"]), max_size=60).map(
    "".join
)
modes = st.sampled_from(["line", "paragraph", "file"])


def reference(text, documents):
    lines = io.StringIO(text, newline="").readlines()
    if documents != "paragraph":
        return lines if documents == "line" else [text]
    paragraphs, after_blank = [], False
    for line in lines:
        blank = not line.strip(" \t\r\n")
        if not paragraphs or (after_blank and not blank and paragraphs[-1].strip(" \t\r\n")):
            paragraphs.append("")
        paragraphs[-1] += line
        after_blank = blank
    return paragraphs


def documents_of(batches):
    documents, unfinished = [], False
    for batch in batches:
        assert batch.continued == unfinished
        assert batch.ends[-1] == len(batch.data)
        pieces = [batch.data[start:end].decode() for start, end in zip([0, *batch.ends], batch.ends, strict=False)]
        if batch.continued:
            pieces[0] = documents.pop() + pieces[0]
        documents += pieces
        unfinished = batch.unfinished
    assert not unfinished
    return documents


def before_space(data):
    return max(data.rfind(b" "), 0)


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    return tmp_path_factory.mktemp("readers") / "text.txt"


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


def test_lines_keep_their_ends_and_can_be_read_twice(save):
    texts = read_texts(save("a.txt", TEXT))
    assert list(texts) == list(texts) == list(pickle.loads(pickle.dumps(texts))) == LINES
    assert texts.size == len(TEXT.encode())


def test_a_paragraph_keeps_the_blank_lines_after_it(save):
    path = save("a.txt", "\none\ntwo\n \r\n\n  three\n")
    assert list(read_texts(path, documents="paragraph")) == ["\none\ntwo\n \r\n\n", "  three\n"]


@given(layouts, modes, st.integers(1, 40), st.sampled_from([len, before_space, lambda _: 0]))
def test_batches_give_the_same_documents_at_any_size(scratch, text, documents, size, cut):
    scratch.write_bytes(text.encode("utf-8-sig"))
    texts = read_texts(scratch, documents=documents)
    assert documents_of(texts.batches(size, cut)) == list(texts) == reference(text, documents)


@given(layouts, modes, st.integers(1, 40))
def test_shards_give_the_same_documents_at_any_size(scratch, text, documents, size):
    scratch.write_bytes(text.encode("utf-8-sig"))
    shards = pickle.loads(pickle.dumps(list(read_texts([scratch, scratch], documents=documents).shards(size))))
    assert [document for shard in shards for document in shard] == reference(text, documents) * 2


def test_shards_split_large_files_and_join_small_ones(save):
    large, small = save("large.txt", "123456789\n" * 100), save("small.txt", "123456789\n")
    assert [shard.size for shard in read_texts([large, *[small] * 30]).shards(250)] == [250] * 5 + [50]


@pytest.mark.parametrize("documents", ["line", "paragraph", "file"])
def test_a_file_with_no_line_end_streams(save, documents):
    texts = read_texts(save("a.txt", "ไทย " * 500_000), documents=documents)
    tracemalloc.start()
    total = sum(len(batch.data) for batch in texts.batches(1 << 16, before_space))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert total == 5_000_000
    assert peak < 500_000


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_compressed_files_read_through_every_stream(save, suffix):
    texts = read_texts(
        save(f"A.TXT{suffix.upper()}", COMPRESSORS[suffix](b"first\n") + COMPRESSORS[suffix](TEXT.encode()))
    )
    assert list(texts) == ["first\n", *LINES]
    assert texts.size is None


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_damaged_compression_is_named(save, suffix):
    with pytest.raises(ValueError, match=f"cut{suffix} is cut off"):
        list(read_texts(save(f"cut{suffix}", COMPRESSORS[suffix](TEXT.encode())[:-9])))
    with pytest.raises(ValueError, match=f"plain{suffix} cannot be decompressed"):
        list(read_texts(save(f"plain{suffix}", TEXT)))


def test_a_folder_is_read_in_name_order_without_hidden_files_or_loops(save, tmp_path):
    for name in ["b.txt", "a/z.txt", "c.txt", ".DS_Store", ".git/HEAD"]:
        save(name, name)
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    assert list(read_texts(tmp_path)) == ["a/z.txt", "b.txt", "c.txt"]


def test_missing_input_is_refused_before_reading(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.txt"):
        read_texts(tmp_path / "absent.txt")
    with pytest.raises(FileNotFoundError, match="holds no files"):
        read_texts(tmp_path)


@pytest.mark.parametrize(
    "option", [{"documents": "page"}, {"encoding": "thai-ish"}, {"encoding": "hex"}, {"format": "csv"}]
)
def test_an_unknown_option_is_named(save, option):
    with pytest.raises(ValueError, match=next(iter(option.values()))):
        read_texts(save("a.txt", TEXT), **option)


def test_standard_input_gives_a_line_before_the_pipe_closes(monkeypatch):
    reading, writing = os.pipe()
    with open(reading) as stdin, open(writing, "wb", buffering=0) as pipe:
        monkeypatch.setattr(sys, "stdin", stdin)
        pipe.write("\ufeffไทย\n".encode())
        assert next(iter(read_texts("-"))) == "ไทย\n"
        with pytest.raises(ValueError, match="standard input, which is a pipe"):
            list(read_texts("-").shards(100))


@pytest.mark.parametrize("documents", ["line", "paragraph", "file"])
@pytest.mark.parametrize("damage", [b"\xff rest\n", b"\xe0\xb8"])
def test_invalid_utf8_is_named_by_file_and_line(save, documents, damage):
    texts = read_texts(save("bad.txt", b"a b\n\n" * 50 + damage), documents=documents)
    with pytest.raises(ValueError, match=rf"bad\.txt:101: byte 0x{damage[0]:X} is not valid UTF-8.*--encoding"):
        list(texts.batches(16, before_space))


def test_a_shard_names_the_byte_of_invalid_utf8(save):
    with pytest.raises(ValueError, match=r"bad\.txt, byte 201:"):
        [list(shard) for shard in read_texts(save("bad.txt", b"a\n" * 100 + b"b\xff")).shards(50)]


@pytest.mark.parametrize(
    ("encoding", "text"), [("tis-620", "ไทย\r\nน้ำ"), ("gbk", "中文\r\n分词"), ("utf-16", "🙂\r\nไทย")]
)
def test_other_encodings_are_read_only_when_named(save, encoding, text):
    path = save("a.txt", text.encode(encoding))
    assert documents_of(read_texts(path, encoding=encoding).batches(1, len)) == text.splitlines(keepends=True)
    with pytest.raises(ValueError, match="not valid UTF-8"):
        list(read_texts(path))


def test_text_cut_short_in_a_named_encoding_is_refused(save):
    with pytest.raises(ValueError, match=r"a\.txt is not valid gbk"):
        list(read_texts(save("a.txt", "中文".encode("gbk")[:-1]), encoding="gbk"))


def test_jsonl_as_people_save_it(save):
    path = save("A.JSONL", '\ufeff{"body": "ไทย\\n"}\r\n\r\n {"body": "", "n": ' + "9" * 50 + '}\n{"body": "a\tb"}')
    texts = read_texts(path, field="body")
    assert list(texts) == documents_of(texts.batches(4, len)) == ["ไทย\n", "", "a\tb"]
    assert [text for shard in texts.shards(10) for text in shard] == list(texts)


def test_the_format_can_be_named(save):
    assert list(read_texts(save("a.log", '{"text": "a"}'), format="jsonl")) == ["a"]
    assert list(read_texts(save("a.json", "{}"), format="text")) == ["{}"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "cut', "not valid JSON"),
        ('["a"]', "the line is not a JSON object"),
        ('{"body": "a"}', r'there is no field "text" \(found: "body"\)'),
        ('{"text": null}', 'field "text" is null'),
        ("[" * 200_000, "the JSON is nested too deeply"),
    ],
    ids=range(5),
)
def test_a_bad_record_is_named_by_line(save, line, cause):
    with pytest.raises(ValueError, match=rf"a\.jsonl:2: {cause}"):
        list(read_texts(save("a.jsonl", '{"text": "ok"}\n' + line)))


def test_a_record_past_the_limit_is_refused(save, monkeypatch):
    monkeypatch.setattr(records, "MAX_RECORD_BYTES", 1 << 20)
    with pytest.raises(ValueError, match=r"a\.jsonl:1: the line is longer than the limit of 1 MiB"):
        list(read_texts(save("a.jsonl", json.dumps({"text": "a" * (1 << 20)}))))


@pytest.fixture
def parquet(tmp_path):
    arrow, writer = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    table = arrow.table({"text": LINES, "number": range(4), "gaps": ["a", "b", "c", None]})
    writer.write_table(table, tmp_path / "a.parquet", row_group_size=2)
    return tmp_path / "a.parquet"


def test_parquet_gives_a_document_per_row_and_a_shard_per_row_group(parquet):
    assert list(read_texts(parquet)) == LINES
    assert [list(shard) for shard in read_texts(parquet).shards(1)] == [LINES[:2], LINES[2:]]


@pytest.mark.parametrize(
    ("field", "cause"), [("body", 'no field "body"'), ("number", "row 1: .* of type int64"), ("gaps", "row 4: .* null")]
)
def test_a_parquet_column_without_text_is_named(parquet, field, cause):
    with pytest.raises(ValueError, match=cause):
        [list(shard) for shard in read_texts(parquet, field=field).shards(1)]


def test_cut_off_parquet_is_refused(parquet):
    parquet.write_bytes(parquet.read_bytes()[:-10])
    with pytest.raises(ValueError, match="not a readable Parquet file"):
        list(read_texts(parquet))
