import json
import os

import pytest

import leantok
from leantok._runtime.files import atomic_write
from leantok.cli import main

ESCAPE = "\x1b" if os.name == "posix" else "\x90"  # Windows allows no ASCII control code in a name
NAME = f"a{ESCAPE}[2J\x9b\u202e"
SHOWN = ascii(NAME)[1:-1]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    leantok.train_bpe(["cat hound"], 258).save("tok.leantok")
    (tmp_path / NAME).write_text("cat")
    (tmp_path / "a.jsonl").write_text('{"text": "cat"}')


@pytest.mark.parametrize(
    "command",
    [
        f"segment {NAME}.absent",
        f"segment --{NAME}",
        f"segment {NAME} --field body",
        f"encode tok.leantok a.jsonl -o {NAME}.bin",
        f"compare tok.leantok --text {NAME}",
    ],
    ids=["error", "usage", "warning", "log", "table"],
)
def test_escape_codes_in_a_name_are_shown_as_text(capsys, command):
    try:
        main(command.split())
    except SystemExit as stop:
        assert stop.code == 2
    printed = "".join(capsys.readouterr())
    assert SHOWN in printed and ESCAPE not in printed


def test_json_keeps_such_a_name(capsys):
    assert main(["compare", "tok.leantok", "--text", NAME, "--json"]) == 0
    printed = capsys.readouterr().out
    assert json.loads(printed)["file"] == NAME and printed.rstrip().isprintable()


@pytest.mark.parametrize("setting", ["", "0", "1"])
def test_a_traceback_is_shown_only_when_asked_for(capsys, monkeypatch, setting):
    monkeypatch.setenv("LEANTOK_TRACEBACK", setting)
    assert main(["segment", "absent.txt"]) == 1
    printed = capsys.readouterr().err
    with pytest.raises(FileNotFoundError) as absent:  # each system has its own words
        os.stat("absent.txt")
    assert printed.endswith(f"leantok: error: absent.txt: {absent.value.strerror}\n")
    assert printed.startswith("Traceback") == (setting == "1")


@pytest.mark.parametrize(
    "options",
    [
        "--text a.jsonl --documents line",
        "--text a.jsonl --lines 3",
        "--text a.jsonl --pattern gpt2",
        f"--text {NAME} --field a",
    ],
)
def test_an_option_with_no_effect_is_warned_of(capsys, options):
    assert main(["compare", "tok.leantok", *options.split()]) == 0
    assert "has no effect" in capsys.readouterr().err


@pytest.mark.parametrize(
    "command", ["encode tok.leantok a.jsonl -o b.bin", "decode tok.leantok a.bin", "compare tok.leantok --text a.jsonl"]
)
def test_a_command_checks_its_tokenizer_first(tmp_path, capsys, command):
    assert main(["encode", "tok.leantok", "a.jsonl", "-o", "a.bin"]) == 0
    data = bytearray((tmp_path / "tok.leantok").read_bytes())
    data[len(data) // 2] ^= 1
    with atomic_write("tok.leantok") as file:  # it may still be mapped
        file.write(data)
    assert main(command.split()) == 1
    assert "checksum does not match" in capsys.readouterr().err


def test_messages_are_utf8_whatever_the_code_page(python):
    result = python("-m", "leantok", "segment", "ไม่มี.txt", env={**os.environ, "PYTHONIOENCODING": "cp1252"})
    assert result.stderr.startswith("leantok: error: ไม่มี.txt: ")


def test_wildcards_are_expanded_in_paths_and_nowhere_else(tmp_path, capsys):
    (tmp_path / "b.jsonl").write_text('{"text": "a hound"}')
    assert main(["segment", "*.jsonl", "--sep", "*"]) == 0
    assert capsys.readouterr().out == "cat\na* *hound\n"
    assert main(["compare", "*.leantok", "--text", "?.jsonl", "--json"]) == 0
    assert [json.loads(line)["file"] for line in capsys.readouterr().out.splitlines()] == ["a.jsonl", "b.jsonl"]
