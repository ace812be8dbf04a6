import json
import subprocess
import sys

import pytest

import leantok


@pytest.fixture
def run(python, tmp_path):
    return lambda *args, **options: python("-m", "leantok", *args, cwd=tmp_path, **options)


def test_each_line_gets_a_line(run):
    assert run("segment", input="\ufeffแมวกิน ปลา\r\n\n我来到北京").stdout == "แมว|กิน| |ปลา\n\n我|来到|北京\n"
    assert run("segment", "--sep", " / ", "--no-whitespace", input="แมว กิน\n").stdout == "แมว / กิน\n"


def test_json_gives_the_librarys_tokens(run, sample_path, sample_lines):
    lines = run("segment", sample_path, "--lang", "th", "--json").stdout.splitlines()
    assert [*map(json.loads, lines)] == [leantok.segment(line.rstrip("\n"), "th") for line in sample_lines]


def test_an_answer_comes_before_the_input_ends():
    command = [sys.executable, "-m", "leantok", "segment", "--lang", "th"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        print("แมวกิน", file=process.stdin, flush=True)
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
