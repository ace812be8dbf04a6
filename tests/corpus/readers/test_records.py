import csv
import json
import pickle
import tracemalloc

import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from leantok import read_texts
from leantok.cli import main
from leantok.corpus.readers import json_records, reader
from leantok.corpus.readers.formats import FORMATS
from leantok.corpus.readers.parquet_pages import page_sizes
from leantok.corpus.readers.sources import Source
from leantok.corpus.readers.texts import read_as
from tests.corpus.readers.test_readers import LINES, documents_of

strings = st.text('aก🙂"\\,;]}\t\r\n ', max_size=8)
extras = st.sampled_from([None, True, -1.5e-7, float("-inf"), [{}], {"text": "inner"}])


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
    monkeypatch.setattr(reader, "MAX_RECORD_BYTES", 1 << 20)
    with pytest.raises(ValueError, match=r"a\.jsonl:1: the line is longer than the limit of 1 MiB"):
        list(read_texts(save("a.jsonl", json.dumps({"text": "a" * (1 << 20)}))))


@pytest.fixture
def parquet(tmp_path):
    table = pyarrow.table({"text": LINES, "number": range(4), "gaps": ["a", "b", "c", None]})
    pyarrow.parquet.write_table(table, tmp_path / "a.parquet", row_group_size=2)
    return tmp_path / "a.parquet"


def test_parquet_gives_a_document_per_row_and_a_shard_per_row_group(parquet):
    assert list(read_texts(parquet)) == LINES
    assert [list(shard) for shard in read_texts(parquet).shards(1)] == [LINES[:2], LINES[2:]]


@pytest.mark.parametrize(
    ("field", "cause"),
    [("body", 'no field "body"'), ("number", "row 1: .* is 0, not a string"), ("gaps", "row 4: .* null")],
)
def test_a_parquet_column_without_text_is_named(parquet, field, cause):
    with pytest.raises(ValueError, match=cause):
        [list(shard) for shard in read_texts(parquet, field=field).shards(1)]


def test_cut_off_parquet_is_refused(parquet):
    parquet.write_bytes(parquet.read_bytes()[:-10])
    with pytest.raises(ValueError, match="not a readable Parquet file"):
        list(read_texts(parquet))


def write_table(path, texts, **options):
    """`texts` in the column "text", in the format that the suffix names."""
    records = [{"id": str(number), "text": text} for number, text in enumerate(texts)]
    table = pyarrow.Table.from_pylist(records)
    if path.suffix == ".parquet":
        pyarrow.parquet.write_table(table, path, **options)
    elif path.suffix == ".arrow":
        with options.get("writer", pyarrow.ipc.new_stream)(path, table.schema) as writer:
            writer.write(table)
    elif path.suffix in (".csv", ".tsv"):
        with open(path, "w", encoding="utf-8", newline="") as file:
            dialect = "excel" if path.suffix == ".csv" else "excel-tab"
            csv.writer(file, dialect).writerows([records[0], *(record.values() for record in records)])
    else:
        path.write_text(json.dumps(records) if path.suffix == ".json" else "\n".join(map(json.dumps, records)))
    return path


every_format = pytest.mark.parametrize("format", ["jsonl", "json", "csv", "tsv", "parquet", "arrow"])


@every_format
def test_every_format_gives_the_same_documents_and_records(tmp_path, format):
    texts = read_texts(write_table(tmp_path / f"a.{format}", LINES))
    assert list(texts) == documents_of(texts.batches(4, len)) == LINES
    assert [text for shard in pickle.loads(pickle.dumps(list(texts.shards(10)))) for text in shard] == LINES
    assert list(texts.records())[1] == ({"id": "1", "text": LINES[1]}, LINES[1])
    assert texts.formats == [format]
    assert list(read_as(zip(texts.files, texts.formats, strict=True), field="id")) == ["0", "1", "2", "3"]


@pytest.mark.parametrize("format", ["jsonl", "json", "parquet", "arrow"])
def test_a_field_may_lie_within_a_field(tmp_path, format):
    path = write_table(tmp_path / f"a.{format}", [{"th": "แมว", "en": "cat"}, None, {"th": None, "en": "a"}])
    texts = read_texts(path, field="text.th", missing="skip")
    with pytest.warns(UserWarning, match="skipped 2 records"):
        assert list(texts) == [text for _, text in texts.records()] == ["แมว"]
    for field, cause in [("text", 'is an object.* as "text.(th|en)"'), ("text.zh", "no field"), ("id.th", "no field")]:
        with pytest.raises(ValueError, match=cause):
            list(read_texts(path, field=field))


@every_format
def test_records_with_no_text_are_counted_when_skipped(tmp_path, format):
    path = write_table(tmp_path / f"a.{format}", ["a", None, "b", None])
    texts = read_texts(path, missing="skip")
    with pytest.warns(UserWarning, match='skipped 2 records with no text in field "text"'):
        assert list(texts) == ["a", "b"]
    assert texts.skipped == 2
    if format in ("csv", "tsv"):
        assert list(read_texts(path)) == ["a", "", "b", ""]
    else:
        with pytest.raises(ValueError, match=r'is null; .*--skip-missing, or missing="skip"'):
            list(read_texts(path))


@every_format
def test_a_reader_reserves_what_a_long_record_takes_before_it_takes_it(tmp_path, format):
    texts = read_texts(write_table(tmp_path / f"a.{format}", ["a", "word, " * 400_000 + "🙂", "b"]))
    allowed = [2 << 20]

    def reserve(size, what):
        assert f"a.{format}" in what
        assert tracemalloc.get_traced_memory()[1] <= max(allowed)
        if "pyarrow" not in what:
            allowed.append(tracemalloc.get_traced_memory()[0] + size + (2 << 20))

    tracemalloc.start()
    try:
        assert sum(len(batch.data) for batch in texts.batches(1 << 16, len, reserve)) == 2_400_006
        reserve(0, f"a.{format}")
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("format", ["jsonl", "json", "csv"])
def test_many_records_stream(tmp_path, format):
    texts = read_texts(write_table(tmp_path / f"a.{format}", ["word, " * 200] * 4000))
    tracemalloc.start()
    total = sum(map(len, texts))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert total == 4_800_000
    assert peak < 1_000_000


@given(
    st.lists(st.tuples(strings, extras, st.booleans())), st.sampled_from([None, 1]), st.booleans(), st.integers(1, 30)
)
def test_an_array_is_read_as_json_reads_it_at_any_block_size(tmp_path_factory, items, indent, escaped, size):
    values = [text if bare else {"other": extra, "text": text} for text, extra, bare in items]
    path = tmp_path_factory.getbasetemp() / "array.json"
    path.write_text(json.dumps(values, indent=indent, ensure_ascii=escaped), encoding="utf-8-sig")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(json_records, "BLOCK_SIZE", size)
        assert list(read_texts(path)) == [text for text, _, _ in items]


def test_every_truncation_of_an_array_is_refused(save):
    content = '[{"text": "a\\u0e01", "n": [1.5, null]},\n "b"]'
    for length in range(1, len(content)):
        with pytest.raises(ValueError, match=r"a\.json:[12]: (not valid JSON|the array is cut off)"):
            list(read_texts(save("a.json", content[:length])))


@pytest.mark.parametrize(
    ("item", "cause"),
    [
        ('"a" "b"', 'not valid JSON .expected ","'),
        ('"a",', "not valid JSON"),
        ("12", "expected a JSON object, and found 12"),
        ("null", 'field "text" is null'),
        ('{"text": ["a"]}', r"""field "text" is \['a'\], not a string"""),
        ("[" * 200_000, "the JSON is nested too deeply"),
        ('"' + "a" * 3_000_000 + '"', "the record is longer than the limit of 1 MiB"),
    ],
    ids=range(7),
)
def test_a_bad_item_is_named_by_line(save, monkeypatch, item, cause):
    monkeypatch.setattr(reader, "MAX_RECORD_BYTES", 1 << 20)
    with pytest.raises(ValueError, match=rf"a\.json:3002: {cause}"):
        list(read_texts(save("a.json", "[\n" + '"a fine item, and long enough",\n' * 3000 + item + "]")))


def test_a_json_file_of_lines_is_still_read_and_split(save):
    texts = read_texts(save("a.json", '{"text": "a"}\n\n\ufeff{"text": "b"}\n'))
    assert list(texts) == ["a", "b"]
    assert [list(shard) for shard in texts.shards(14)] == [["a"], ["b"]]


@pytest.mark.parametrize("content", ['{"a": 1}\n{"a": 2}', '[\n {"a": 1},\n {"a": 2}\n]'])
def test_whole_records_come_from_lines_or_an_array(save, content):
    assert list(json_records.json_records(Source.of(str(save("a.jsonl", content))), dict)) == [{"a": 1}, {"a": 2}]


@pytest.mark.parametrize(
    "content",
    [
        'id,text\n1,"a, b"\n2,ไทย',
        '\ufeff"id","text"\r\n\r\n1,"a, b"\r\n,\r\n2,ไทย,,\r\n',
        "sep=;\nid;text\n1;a, b\n2;ไทย\n",
        "My export;;\n;;\nid; Text ;n\r1;a, b;0,5\r2;ไทย\r",
        "text\ta,b\na, b\t1\ntext\ta,b\nไทย\t2\n",
        "text\na, b\nไทย\n",
        'id, "text"\n1, "a, b"\n  \n2, ไทย\n',
        'Title\n\ntext\n"a, b"\nไทย\n',
    ],
)
def test_a_table_as_people_save_it(save, content):
    assert list(read_texts(save("A.CSV", content))) == ["a, b", "ไทย"]


def test_tsv_from_a_script_keeps_its_quotes(save):
    path = save("a.tsv", 'id\tbody\n1\t"Stop," he said\n2\t"open\n3\tshut"\n')
    assert list(read_texts(path, field="body")) == ['"Stop," he said', '"open', 'shut"']
    with pytest.warns(UserWarning, match=r"b\.tsv:2: 2 lines that look like rows are one"):
        assert list(read_texts(save("b.tsv", 'id\ttext\n2\t"open\n3\tshut"\n'))) == ["open\n3\tshut"]


@pytest.mark.parametrize("content", ["id,body\n1,a\n", "1,photo\n2,text\n", "word\ntext\n"])
def test_a_table_without_the_column_is_plain_text_unless_one_is_asked_for(save, caplog, content):
    path = save("a.csv", content)
    assert "".join(read_texts(path)) == content
    assert "read as plain text" in caplog.text
    for option in ({"field": "text"}, {"format": "csv"}):
        with pytest.raises(ValueError, match=r'a\.csv: there is no field "text"'):
            list(read_texts(path, **option))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,text\n1,a, b\n", "2: the row has 3 cells, and the header 2"),
        ('id,text\n1,"a\nb"\n2\n', '4: the row ends at cell 1, before the column "text"'),
        ('id,text\n1,"cut\noff', "2: a quoted cell is never closed"),
        ("text,text\na,b\n", "1: columns 1 and 2 are both named"),
    ],
)
def test_a_bad_row_is_named_by_line(save, content, cause):
    with pytest.raises(ValueError, match=rf"a\.csv:{cause}"):
        list(read_texts(save("a.csv", content)))


def test_arrow_s_file_format_is_read_too(tmp_path):
    assert list(read_texts(write_table(tmp_path / "a.arrow", LINES, writer=pyarrow.ipc.new_file))) == LINES


@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_the_pages_of_a_parquet_column_are_measured(tmp_path, version):
    options = {"data_page_version": version, "use_dictionary": False, "data_page_size": 1, "write_batch_size": 2}
    path = write_table(tmp_path / "a.parquet", ["a" * 1000] * 2 + ["b" * 50_000] * 2 + ["c"], **options)
    column = pyarrow.parquet.read_metadata(path).row_group(0).column(1)
    with open(path, "rb") as file:
        pages = list(page_sizes(file, column.data_page_offset, column.total_compressed_size))
    assert sum(rows for _, rows in pages) == 5
    assert sum(size // 1000 for size, _ in pages) == 102


class PropertiesReader(reader.RecordReader):
    def parse(self, source, read):
        with open(source.path, encoding=self.reading.encoding) as file:
            yield from (read(dict(pair.split("=") for pair in line.split())) for line in file)


def test_a_new_format_is_a_reader_and_a_row(save, monkeypatch, capsys):
    monkeypatch.setitem(FORMATS, "properties", (__name__, "PropertiesReader", (".properties",)))
    assert main(["segment", str(save("a.properties", "id=1 body=แมวกิน\n")), "--field", "body"]) == 0
    assert capsys.readouterr().out == "แมว|กิน\n"
