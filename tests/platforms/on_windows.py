"""What goes wrong on Windows alone. `make test-windows` names this file; under Wine, tmp_path is on another drive."""

import random
import subprocess
import sys

import pytest

import leantok
import leantok_train
from leantok.cli import main
from tests.train.tiny import TINY

PEAK = """if True:
    import sys
    from leantok._runtime import windows
    from leantok.cli import main
    status = main(sys.argv[1:])
    print(status, windows.memory_counters().peak_working_set)
"""


def test_a_run_may_lie_on_another_drive_than_its_text(sample_path, tmp_path, monkeypatch):
    assert tmp_path.drive != sample_path.drive
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    for vocab_size in (300, 301):  # the second run replaces the first
        leantok_train.run(sample_path, tmp_path / "run", config=TINY, steps=2, vocab_size=vocab_size)
    assert leantok_train.verify(tmp_path / "run", replay=True) and not list((tmp_path / "run").glob(".discarded*"))


def test_files_that_are_mapped_can_be_saved_over(tmp_path):
    def save_and_open(word):
        leantok.train_bpe([word] * 2, 258).save(tmp_path / "a.leantok")
        leantok.Dictionary.build([word]).save(tmp_path / "a.dict")
        tok = leantok.Tokenizer.load(tmp_path / "a.leantok")
        leantok.encode_texts(tok, [word], tmp_path / "a.bin")
        return tok, leantok.TokenFile.open(tmp_path / "a.bin").ids, leantok.Dictionary.load(tmp_path / "a.dict")

    opened = {word: save_and_open(word) for word in ("cat", "hound")}
    for word, (tok, ids, dictionary) in opened.items():
        assert tok.decode(ids) == word and list(dictionary) == [word]


def test_more_workers_than_a_pool_takes(tmp_path, capsys):
    page = "<page><title>A</title><ns>0</ns><id>1</id><revision><text>cat</text></revision></page>"
    (tmp_path / "a.xml").write_text(f"<mediawiki>{page}</mediawiki>")
    assert main(["wiki", str(tmp_path / "a.xml"), "--workers", "64", "-o", str(tmp_path / "a.txt")]) == 0
    assert (tmp_path / "a.txt").read_text().strip() == "cat" and "61 workers" in capsys.readouterr().err


def test_a_closed_pipe_ends_a_command_quietly(sample_path, tmp_path):
    (tmp_path / "long.txt").write_bytes(sample_path.read_bytes() * 100)
    command = [sys.executable, "-m", "leantok", "segment", tmp_path / "long.txt", "--lang", "th"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize("is_limited", [False, True])
def test_a_memory_limit_holds(python, tmp_path, is_limited):
    letters = bytes(0x20 if byte < 32 else ord("a") + byte % 26 for byte in range(256))
    (tmp_path / "novel.txt").write_bytes(random.Random(0).randbytes(13_000_000).translate(letters))
    limit = 64_000_000
    options = ["--vocab-size", 270, "--threads", 1, *(["--memory-limit", limit] if is_limited else [])]
    result = python("-c", PEAK, "train-bpe", tmp_path / "novel.txt", "-o", tmp_path / "a.leantok", *options)
    status, peak = map(int, result.stdout.split())
    assert status == 0 and (peak <= limit) == is_limited, (peak, result.stderr)
