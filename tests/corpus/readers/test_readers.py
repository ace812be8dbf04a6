import bz2
import gzip
import io
import lzma
import os
import pickle
import sys
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from leantok import count_chunks, read_texts
from leantok.corpus.readers import formats, reader

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

TEXT = "ภาษาไทย\n中文\r\n\nlast\u2028line"
LINES = ["ภาษาไทย\n", "中文\r\n", "\n", "last\u2028line"]
COMPRESSORS = {".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress, ".zst": zstd.compress}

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


def test_zeros_between_xz_streams_are_padding(save):
    first, second = lzma.compress(b"a\n"), lzma.compress(b"b\n")
    assert list(read_texts(save("a.xz", first + bytes(4) + second + bytes(100_000)))) == ["a\n", "b\n"]
    with pytest.raises(ValueError, match="3 zero bytes follow a stream"):
        list(read_texts(save("a.xz", first + bytes(3) + second)))


@pytest.mark.parametrize("suffix", COMPRESSORS)
def test_whatever_follows_a_stream_is_a_whole_stream_or_an_error(save, suffix):
    stream = COMPRESSORS[suffix](b"a\n")
    cut_off = [stream + stream[:length] for length in range(1, len(stream))]
    for content in [b"", stream + b"?" + stream[1:], stream + b"some more text, not compressed", *cut_off]:
        with pytest.raises(ValueError, match=f"a{suffix} (is cut off|cannot be decompressed)"):
            list(read_texts(save(f"a{suffix}", content)))


def test_zstd_with_a_long_window_and_a_skippable_frame(save):
    compressor = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    frame = compressor.compress(b"a\n") + compressor.flush()
    assert list(read_texts(save("a.txt.zst", b"\x50\x2a\x4d\x18\1\0\0\0?" + frame))) == ["a\n"]


@pytest.mark.parametrize("name", ["a.txt", "a.jsonl", "a.json", "a.csv", "a.txt.gz"])
def test_a_file_that_is_cut_short_while_it_is_read_is_an_error(save, name):
    half = (b"text\n" if name == "a.csv" else b"") + b'{"text": "abc"}\n' * 20_000
    half = gzip.compress(half, compresslevel=0) if name.endswith(".gz") else half
    path = save(name, half * 2)
    texts = read_texts(path)
    documents, shards = iter(texts), list(texts.shards(100_000))
    next(documents)
    os.truncate(path, len(half))
    for rest in (documents, (text for shard in shards for text in shard)):
        with pytest.raises(ValueError, match=f"{name} was cut short while it was being read"):
            list(rest)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.TAR.GZ", b"", "is an archive"),
        ("a.zip", b"", "is an archive"),
        ("a.xlsx", b"", "is a workbook"),
        ("a.txt", gzip.compress(b"a", mtime=0), r"is not text, but a \.gz file"),
        ("a.txt", "ไทย".encode("cp874"), "cp874.*cp932.*cp949.*gb18030"),
    ],
    ids=range(5),
)
def test_what_is_not_text_is_refused_by_name(save, name, content, cause):
    with pytest.raises(ValueError, match=f"{name}.*{cause}"):
        list(read_texts(save(name, content)))


def test_only_the_data_of_a_folder_is_read(save, tmp_path, caplog):
    others = ["README.md", "LICENSE-MIT", "license.txt", "data/_common_metadata", "dataset_info.json", "a.png"]
    for name in [*others, "page.md", "license_plates.txt", "_first.txt"]:
        save(name, name)
    assert list(read_texts(tmp_path)) == ["_first.txt", "license_plates.txt", "page.md"]
    assert "left out 6 of 9 files" in caplog.text
    save("data/a.jsonl", '{"text": "record"}')
    assert list(read_texts(tmp_path)) == ["_first.txt", "record", "license_plates.txt"]
    assert list(read_texts(tmp_path / "README.md")) == ["README.md"]


def test_an_option_that_bears_on_no_file_is_warned_of(save):
    with pytest.warns(UserWarning, match=r"field 'body' has no effect on .*a\.txt"):
        read_texts(save("a.txt", TEXT), field="body")


class PairsReader(reader.RecordReader):
    def parse(self, source, read):
        with open(source.path) as file:
            yield from (read(dict(pair.split("=") for pair in line.split())) for line in file)


def test_a_new_format_is_a_reader_and_a_row(save, monkeypatch):
    monkeypatch.setitem(formats.FORMATS, "pairs", (__name__, "PairsReader", (".pairs",)))
    texts = read_texts(save("a.pairs", "id=1 text=ab\nid=2\nid=3 text=ab\n"), missing="skip")
    with pytest.warns(UserWarning, match="skipped 1 record"):
        assert dict(count_chunks(texts).items()) == {b"ab": 2}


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
    "option",
    [{"documents": "page"}, {"encoding": "thai-ish"}, {"encoding": "hex"}, {"format": "xml"}, {"missing": "drop"}],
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
    with pytest.raises(ValueError, match=r"a\.txt: the file is not valid gbk"):
        list(read_texts(save("a.txt", "中文".encode("gbk")[:-1]), encoding="gbk"))
