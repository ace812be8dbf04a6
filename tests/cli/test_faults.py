"""Whichever file operation of a command fails, or is its last, the old output or the new one is whole."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import leantok
from leantok.cli import COMMANDS, main
from tests.faults import each_fault
from tests.mecab_folder import write_dictionary

DUMP = "<mediawiki><page><title>A</title><ns>0</ns><id>1</id><revision><text>{}</text></revision></page></mediawiki>"
WRITING = [
    "segment {}.txt --lang th -o out/a.txt",
    "train-bpe {}.txt --vocab-size 260 --threads 1 -o out/a.leantok",
    "train-bpe {}.txt --vocab-size 260 --threads 1 -o out/a.json",
    "train-bpe {}.txt --vocab-size 260 --threads 1 -o out/a.tiktoken",
    "encode tok.leantok {}.txt --threads 1 -o out/a.bin",
    "train-unigram {}.txt --vocab-size 280 --normalization identity --threads 1 -o out/a.model",
    "encode tok.leantok {}.txt --threads 1 -o out/a --layout megatron --documents line --validation 0.5",
    "wiki {}.xml --workers 1 -o out/a.jsonl",
    "compare tok.leantok --text {}.txt --html out/a.html",
    "dict {}.txt -o out/a",
    "dict --mecab {} -o out/a",
    "train-segmenter {}.txt --lang xx -o out/a",
]
READ_ONLY = {"decode", "score"}


@pytest.fixture
def out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, word in (("old", "แมว"), ("new", "สุนัข")):
        (tmp_path / f"{name}.txt").write_text("".join(f"{word}{letter}|{word[1:]}\n" for letter in "abcdefgh"), "utf-8")
        (tmp_path / f"{name}.xml").write_text(DUMP.format(word), "utf-8")
        write_dictionary(name, b"max-grouping-size = %d" % len(word))
    leantok.train_bpe(["cat hound"], 258).save("tok.leantok")
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


def visible(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file() and path.name[0] != "."}


def test_every_command_that_writes_is_tried():
    assert {command.split()[0] for command in WRITING} == set(COMMANDS) - READ_ONLY


@pytest.mark.parametrize(("command", "is_first"), [*((command, False) for command in WRITING), (WRITING[4], True)])
def test_the_old_output_or_the_new_one_is_whole(out, python, command, is_first):
    """In a process of its own, since forking this one, which holds torch, costs several times as much."""
    program = f"from tests.cli.test_faults import *; try_each_fault({command!r}, {is_first})"
    result = python(
        "-c", program, env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"}
    )
    assert result.returncode == 0, result.stderr[-2000:]


def try_each_fault(command, is_first):
    out = Path("out")

    def write(name="new"):
        return main(command.format(name).split())

    assert write() == 0
    new = visible(out)
    for path in out.iterdir():
        path.unlink()
    assert is_first or write("old") == 0
    old = visible(out)
    assert old != new
    kinds = ["kill"] if is_first or "--validation" in command else ["fail", "kill"]  # they fail as plain encode does
    for kind, operation, status in each_fault(write, out, kinds):
        assert visible(out) in ((old, new) if status else (new,)), (kind, operation)
        if kind == "fail" and not operation.startswith("os.remove"):
            assert sorted(os.listdir(out)) == sorted(visible(out)), operation
        if any(path.is_symlink() for path in out.iterdir()):  # killed while it switched a set of files
            assert write() == 0
            assert visible(out) == new
            assert not any(path.is_symlink() or path.is_dir() for path in out.iterdir())


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_temporary_file(out, number):
    command = [sys.executable, "-m", "leantok", "segment", "--lang", "th", "-o", "out/a.txt"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    ) as run:
        while not os.listdir(out):
            assert run.poll() is None
            time.sleep(0.01)
        run.send_signal(number)
        assert run.wait() == 128 + number
    assert os.listdir(out) == []
