import json
import subprocess
import sys

import pytest

import leantok
from leantok.cli import main


@pytest.fixture
def run(python, tmp_path):
    return lambda *args, **options: python("-m", "leantok", *args, cwd=tmp_path, **options)


def test_each_line_gets_a_line(run):
    crlf = "\n" if sys.platform == "win32" else "\r\n"  # there the pipe adds the CR
    assert run("segment", input=f"\ufeffแมวกิน ปลา{crlf}\n我来到北京").stdout == "แมว|กิน| |ปลา\n\n我|来到|北京\n"
    assert run("segment", "--sep", " / ", "--no-whitespace", input="แมว กิน\n").stdout == "แมว / กิน\n"


def test_json_gives_the_librarys_tokens(run, sample_path, sample_lines):
    lines = run("segment", sample_path, "--lang", "th", "--json").stdout.splitlines()
    assert [*map(json.loads, lines)] == [leantok.segment(line.rstrip("\n"), "th") for line in sample_lines]


@pytest.mark.parametrize(("format", "line"), [("text", "แมวกิน"), ("jsonl", '{"text": "แมวกิน"}')])
def test_an_answer_comes_before_the_input_ends(format, line):
    command = [sys.executable, "-m", "leantok", "segment", "--lang", "th", "--input-format", format]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        print(line, file=process.stdin, flush=True)
        assert process.stdout.readline() == "แมว|กิน\n"


def test_a_compiled_list_serves_as_words_or_as_the_dictionary(run, tmp_path):
    (tmp_path / "list.txt").write_bytes("แมวกิน\r\n".encode("tis-620"))
    assert run("dict", "list.txt", "--encoding", "tis-620", "-o", "mine").returncode == 0
    for option, expected in ("--words", "แมวกิน|ปลา|และ|นอน\n"), ("--dictionary", "แมวกิน|ปลาและนอน\n"):
        assert run("segment", "--lang", "th", option, "mine", input="แมวกินปลาและนอน").stdout == expected


def test_format_settles_a_dictionary_that_reads_two_ways(run, tmp_path):
    (tmp_path / "list.txt").write_text("แมว 9\n", encoding="utf-8")
    for format, expected in ("words", "แมว 9\n"), ("jieba", "แมว| |9\n"):
        options = ["--lang", "th", "--dictionary", "list.txt", "--format", format]
        assert run("segment", *options, input="แมว 9").stdout == expected


def test_half_an_emoji_in_a_record_becomes_the_replacement_character(run):
    assert run("segment", "--input-format", "jsonl", input='{"text": "แมว \\ud83d"}').stdout == "แมว| |\ufffd\n"


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["segment", "absent.txt"], "absent.txt"),
        (["segment", "--words", "absent.txt"], "absent.txt"),
        (["score", "list.txt", "--words", "absent.txt"], "absent.txt"),
        (["train-segmenter", "list.txt", "--lang", "th", "-o", "nowhere/model"], "no such folder"),
        (["train-segmenter", ".", "--lang", "th", "-o", "list.txt"], "is an input"),
        (["compare", "t.json", "--text", ".", "--html", "list.txt"], "is an input"),
        (["segment", "--lang", "xx"], "'xx'"),
        (["dict", "list.txt", "-o", "out"], "list.txt:1"),
        (["dict", "list.txt", "-o", "list.txt"], "is an input"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_no_file(run, tmp_path, args, message):
    (tmp_path / "list.txt").write_text("Ubuntu 24\n")
    result = run(*args, input="")
    assert (result.returncode != 0, result.stderr.count("\n"), message in result.stderr) == (True, 1, True)
    assert [path.name for path in tmp_path.iterdir()] == ["list.txt"]


@pytest.fixture
def segment(tmp_path, monkeypatch, capsys):
    """Run the command in this process on a.jsonl, and give its status and what it printed."""
    monkeypatch.chdir(tmp_path)
    records = [{"id": 1, "text": "แมวกิน ปลา", "more": {"a": [None, "\ud83d"]}}, {"id": 2, "text": ""}]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))

    def run(*args, file="a.jsonl"):
        return main(["segment", file, "--lang", "th", *args]), "".join(capsys.readouterr())

    run.records = records
    return run


def test_jsonl_keeps_every_field_of_its_records(segment, tmp_path):
    first, second = segment.records
    assert segment("-o", "b.jsonl") == (0, "")
    written = (tmp_path / "b.jsonl").read_text(encoding="utf-8")
    expected = [first | {"tokens": ["แมว", "กิน", " ", "ปลา"]}, second | {"tokens": []}]
    assert [*map(json.loads, written.splitlines())] == expected
    assert segment("--jsonl") == (0, written)
    assert 'record 1 has a field "tokens" already' in segment("--jsonl", file="b.jsonl")[1]
    replaced = segment("--tokens-field", "text", "--sep", " ", "--no-whitespace")[1]
    assert json.loads(replaced.splitlines()[0]) == first | {"text": "แมว กิน ปลา"}


def test_output_goes_to_a_file_that_is_no_input(segment, tmp_path):
    assert segment("-o", "b.txt", "--sep", r"\t", "--no-whitespace") == (0, "")
    assert (tmp_path / "b.txt").read_text(encoding="utf-8") == "แมว\tกิน\tปลา\n\n"
    assert "is an input" in segment("-o", "a.jsonl")[1]
    assert "writes uncompressed text" in segment("-o", "b.txt.gz")[1]
    assert "writes uncompressed text" in segment("-o", "b.csv")[1]
    assert segment("-o", "b.json") == (0, "")
    assert next(iter(leantok.read_texts(tmp_path / "b.json").records()))[0]["tokens"][0] == "แมว"


def test_threads_change_no_byte(segment, sample_path, sample_lines, monkeypatch):
    monkeypatch.setattr("leantok.cli.segment.BATCH_SIZE", 100)
    expected = "".join("|".join(leantok.segment(line.rstrip("\n"), "th")) + "\n" for line in sample_lines)
    for threads in "13":
        assert segment("--threads", threads, file=str(sample_path)) == (0, expected)


def test_pos_gives_each_word_its_tag(segment, tmp_path):
    (tmp_path / "words.txt").write_text("แมว 9 noun\nกิน 9 verb\n", encoding="utf-8")
    tagged = ["--pos", "--words", "words.txt", "--format", "jieba"]
    assert segment(*tagged) == (0, "แมว/noun|กิน/verb| |ปลา\n\n")
    pairs = [["แมว", "noun"], ["กิน", "verb"], ["ปลา", None]]
    assert json.loads(segment(*tagged, "--json", "--no-whitespace")[1].splitlines()[0]) == pairs
    record = json.loads(segment(*tagged, "--jsonl")[1].splitlines()[0])
    assert record == segment.records[0] | {"tokens": ["แมว", "กิน", " ", "ปลา"], "pos": ["noun", "verb", None, None]}


@pytest.mark.filterwarnings("default:--pos")
def test_pos_warns_where_there_are_no_tags(segment):
    assert "warning: --pos found no part of speech" in segment("--pos")[1]
