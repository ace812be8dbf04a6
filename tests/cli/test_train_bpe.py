import os
import re

import pytest

from leantok import Tokenizer, train_bpe
from leantok.cli import main
from leantok.subword.steps.splitters.patterns import PATTERNS


def train(*args):
    return main(["train-bpe", *map(str, args)])


def test_the_command_trains_as_the_function_does(sample_path, sample_lines, tmp_path, capsys):
    options = ["--pattern", "marks", "--words", "th", "--min-freq", 2, "--special", "<|a|>", "<|b|>", "--threads", 2]
    assert train(sample_path, "--vocab-size", 500, "--max-token-length", 3, "-o", tmp_path / "t.leantok", *options) == 0
    settings = {"pattern": "marks", "words": "th", "min_freq": 2, "special_tokens": ["<|a|>", "<|b|>"]}
    expected = train_bpe(sample_lines, 500, max_token_length=3, **settings)
    assert Tokenizer.load(tmp_path / "t.leantok").to_json() == expected.to_json()
    assert "% of the text" in capsys.readouterr().err


def test_base_adds_tokens(sample_path, tmp_path):
    train_bpe(["some English text"], 260, pattern="gpt2").save(tmp_path / "base.json")
    assert train(sample_path, "--vocab-size", 300, "--base", tmp_path / "base.json", "-o", tmp_path / "t.leantok") == 0
    assert sorted(Tokenizer.load(tmp_path / "t.leantok").recipe) == list(range(260, 300))


def test_a_base_of_ranks_takes_the_pattern_whatever_its_name(sample_path, tmp_path):
    train_bpe(["some English text"], 260).save(tmp_path / "base.tiktoken")
    base, out = (tmp_path / "base.tiktoken").rename(tmp_path / "tokenizer.model"), tmp_path / "t.leantok"
    assert train(sample_path, "--vocab-size", 300, "--base", base, "--pattern", "llama3", "-o", out) == 0
    assert Tokenizer.load(out).pattern == PATTERNS["llama3"]


def test_the_tokenizer_never_replaces_its_corpus(tmp_path):
    corpus = tmp_path / "corpus.json"
    corpus.write_text('{"text": "abab"}')
    assert train(corpus, "--vocab-size", 257, "-o", corpus) == 1
    assert corpus.read_text() == '{"text": "abab"}'


def test_scheduler_counts_on_the_cluster(sample_path, sample_lines, tmp_path, dask_client):
    address = dask_client.scheduler.address
    assert train(sample_path, "--vocab-size", 400, "--scheduler", address, "-o", tmp_path / "t.leantok") == 0
    assert Tokenizer.load(tmp_path / "t.leantok").mergeable_ranks() == train_bpe(sample_lines, 400).mergeable_ranks()


def test_the_limit_that_a_refusal_names_is_accepted(sample_path, tmp_path, python):
    command = ["-m", "leantok", "train-bpe", sample_path, "--vocab-size", 400, "-o", tmp_path / "t.leantok"]
    enough = re.search(r"needs (\d+MB)", python(*command, "--memory-limit", "8MB").stderr)[1]
    assert python(*command, "--memory-limit", enough).returncode == 0


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (None, [], "No such file"),
        (b"", [], "a.txt is empty"),
        (b"ok\n\xff\n", [], "UTF-8"),
        (b"text", ["--vocab-size", 100], "at least 256"),
        (b"text", ["--min-freq", 2], "drops every chunk"),
        (b"text", ["--memory-limit", "lots"], "not a size"),
        (b"text", ["--weight", "b.txt=2"], "names none of the inputs"),
        (b"text", ["--weight", "a.txt=2", "--weight", "./a.txt=3"], "given twice"),
        (b"text", ["-o", "t.model"], ".leantok"),
        (b"text", ["-o", "nowhere/t.leantok"], "no such folder"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(tmp_path, monkeypatch, capsys, content, options, message):
    monkeypatch.chdir(tmp_path)
    if content is not None:
        (tmp_path / "a.txt").write_bytes(content)
    assert train("a.txt", "--vocab-size", 300, "-o", "t.leantok", *options) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
    assert set(os.listdir()) <= {"a.txt"}


def test_a_weight_counts_an_input_so_many_times(sample_lines, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    parts = {"a.txt": sample_lines[::3], "small/b.txt": sample_lines[1::3], "small/c.txt": sample_lines[2::3]}
    os.mkdir("small")
    for name, lines in parts.items():
        (tmp_path / name).write_bytes("".join(lines).encode())
    weights = ["--weight", "small/c.txt=2", "--weight", f"{tmp_path / 'small'}=7"]
    assert train("a.txt", "small", *weights, "--vocab-size", 600, "-o", "t.leantok") == 0
    expected = train_bpe(parts["a.txt"] + 7 * parts["small/b.txt"] + 2 * parts["small/c.txt"], 600).mergeable_ranks()
    assert Tokenizer.load("t.leantok").mergeable_ranks() == expected != train_bpe(sample_lines, 600).mergeable_ranks()


@pytest.mark.parametrize("weight", ["a.txt", "a.txt=0", "a.txt=0.5", "=2"])
def test_a_weight_is_a_path_and_a_whole_number(weight, capsys):
    with pytest.raises(SystemExit):
        train("a.txt", "--vocab-size", 300, "-o", "t.leantok", "--weight", weight)
    assert "is not PATH=N" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "options", "hints"),
    [
        ("น้ำพริกปลาทู\n", [], 1),
        ("हिन्दी भाषा\n", ["--pattern", "llama3"], 1),
        ("น้ำพริกปลาทู\n", ["--pattern", "marks"], 0),
        ("น้ำพริกปลาทู\n", ["--pattern", "o200k"], 0),
        ("一个句子。\n" * 200 + "น้ำ\n", [], 0),
    ],
    ids=["thai", "hindi", "marks", "o200k", "little thai"],
)
def test_a_pattern_that_cuts_at_every_mark_gets_one_hint(tmp_path, capsys, text, options, hints):
    (tmp_path / "a.txt").write_bytes(text.encode() * (400_000 // len(text.encode())))
    assert train(tmp_path / "a.txt", "--vocab-size", 260, "-o", tmp_path / "t.leantok", *options) == 0
    assert capsys.readouterr().err.count("--pattern marks") == hints
