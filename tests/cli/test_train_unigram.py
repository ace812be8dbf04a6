import os

import pytest

from leantok import train_unigram
from leantok.cli import main


def train(*args):
    return main(["train-unigram", *map(str, args)])


def test_the_command_trains_as_the_function_does(sample_path, sample_lines, tmp_path, dask_client):
    (tmp_path / "a.txt").write_bytes("ພາສາລາວ ｆｕｌｌ\n".encode())
    inputs = [sample_path, tmp_path / "a.txt", "--weight", f"{tmp_path / 'a.txt'}=40"]
    options = ["--character-coverage", 0.99, "--no-byte-fallback", "--normalization", "nfkc_cf", "--words", "th"]
    options += ["--max-token-length", 5, "--special", "<|a|>", "--vocab-size", 900, "-o", tmp_path / "t.model"]
    train_unigram(
        [*sample_lines, *["ພາສາລາວ ｆｕｌｌ\n"] * 40],
        900,
        character_coverage=0.99,
        byte_fallback=False,
        normalization="nfkc_cf",
        words="th",
        max_token_length=5,
        special_tokens=["<|a|>"],
    ).save(tmp_path / "expected.model")
    for where in ([], ["--scheduler", dask_client.scheduler.address]):
        assert train(*inputs, *options, *where) == 0
        assert (tmp_path / "t.model").read_bytes() == (tmp_path / "expected.model").read_bytes()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["-o", "t.tiktoken"], "ranks hold only byte-level BPE"),
        (["--vocab-size", 100], "at least 259"),
        (["--character-coverage", 99.9], "at most 1"),
        (["--memory-limit", "5MB"], "it needs"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(sample_path, tmp_path, monkeypatch, capsys, options, message):
    monkeypatch.chdir(tmp_path)
    assert train(sample_path, "--vocab-size", 1500, "-o", "t.model", *options) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert not os.listdir()
