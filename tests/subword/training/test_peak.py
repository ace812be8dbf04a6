"""`memory_limit` against the peak that the system reports for a child process."""

import bz2
import gzip
import json
import lzma
import random
import re
import sys

import pytest

from leantok import Tokenizer, read_texts, train_bpe, train_unigram

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

LARGE_WINDOW = {"id": lzma.FILTER_LZMA2, "preset": 0, "dict_size": 1 << 26}
STATUS = """
def status(name):
    return next(int(line.split()[1]) * 1024 for line in open("/proc/self/status") if line.startswith(name))
"""
COMMAND = f"""{STATUS}
import sys, leantok.cli
leantok.cli.main(sys.argv[1:])
print(status("VmHWM"))
"""


@pytest.fixture(scope="module")
def lines():
    """4 MB in which few chunks repeat."""
    rng = random.Random(0)
    words = ["".join(chr(0x4E00 + rng.randrange(300)) for _ in range(rng.randint(1, 3))) for _ in range(20_000)]
    return [" ".join("".join(rng.choices(words, k=3)) for _ in range(10)) + "\n" for _ in range(21_000)]


@pytest.fixture
def run(python, tmp_path):
    """run(megabytes, *arguments): check the command's peak. If it refuses, return the megabytes it asks for."""

    def run(megabytes, *arguments):
        process = python("-c", COMMAND, *arguments, "--memory-limit", f"{megabytes}MB", "--threads", 2, cwd=tmp_path)
        assert int(process.stdout) <= megabytes * 10**6, process.stderr
        if refusal := re.search(r"limit is too small.* needs (?:at least )?(\d+)MB", process.stderr):
            return int(refusal[1])
        assert "wrote" in process.stderr
        return None

    return run


def holds_at_the_least_limit(run, *arguments, megabytes=22):
    """Raise the limit as the refusals say, until the command gets through. Each try stays within its own."""
    while asked := run(megabytes, *arguments):
        assert megabytes < asked < 400
        megabytes = asked


def write(path, texts):
    text, records = "".join(texts), [{"text": text} for text in texts]
    if path.suffix in (".parquet", ".arrow"):
        import pyarrow as pa
        import pyarrow.feather
        import pyarrow.parquet

        save = pa.parquet.write_table if path.suffix == ".parquet" else pa.feather.write_feather
        save(pa.Table.from_pylist(records), path, compression="uncompressed" if path.suffix == ".arrow" else "snappy")
        return
    if path.suffix == ".zst":
        zstd = __import__("compression" if sys.version_info >= (3, 14) else "backports", fromlist=["zstd"]).zstd
    content = {
        ".txt": text.encode,
        ".gz": lambda: gzip.compress(text.encode(), 1),
        ".bz2": lambda: bz2.compress(text[:400_000].encode()),
        ".xz": lambda: lzma.compress(text.encode(), filters=[LARGE_WINDOW]),
        ".zst": lambda: zstd.compress(text.encode()),
        ".jsonl": lambda: "\n".join(json.dumps(record, ensure_ascii=False) for record in records).encode(),
        ".json": lambda: json.dumps(records).encode(),
        ".csv": lambda: "".join(["text,n\n", *(f'"{text}",1\n' for text in texts)]).encode(),
    }
    path.write_bytes(content[path.suffix]())


@pytest.mark.parametrize("name", ["a.txt.gz", "a.txt.bz2", "a.txt.xz", "a.txt.zst"])
def test_a_decompressor_fits_in_the_limit(run, lines, tmp_path, name):
    write(tmp_path / name, lines)
    holds_at_the_least_limit(run, "train-bpe", name, "--vocab-size", 260, "-o", "t.json")


@pytest.mark.parametrize("name", ["a.txt", "a.jsonl", "a.json", "a.csv", "a.parquet", "a.arrow"])
def test_a_large_record_fits_or_is_refused_in_time(run, lines, tmp_path, name):
    write(tmp_path / name, ["short\n", "".join(lines[:12_000]).replace("\n", "🙂")])
    holds_at_the_least_limit(run, "train-bpe", name, "--vocab-size", 260, "-o", "t.json", megabytes=32)


def test_a_record_of_28_megabytes_is_refused_in_time(run, tmp_path):
    write(tmp_path / "a.jsonl", ["น้ำ ปลา " * 1_400_000])
    assert run(64, "train-bpe", "a.jsonl", "--vocab-size", 260, "-o", "t.json") > 64


@pytest.mark.parametrize("output", ["t.leantok", "t.json", "t.tiktoken"])
def test_a_huge_token_fits_or_is_refused_in_time(run, tmp_path, output):
    write(tmp_path / "a.txt", ["=" * 2_000_000])
    arguments = "train-bpe", "a.txt", "--vocab-size", 300, "-o", output
    assert run(64, *arguments) > 64
    write(tmp_path / "a.txt", ["=" * 300_000])
    holds_at_the_least_limit(run, *arguments, megabytes=30)


@pytest.mark.parametrize(
    ("command", "output"),
    [
        *(("train-bpe", f"t.{suffix}") for suffix in ("leantok", "json", "tiktoken")),
        *(("train-unigram", f"t.{suffix}") for suffix in ("leantok", "json", "model")),
    ],
)
def test_every_format_is_written_within_the_limit(run, lines, tmp_path, command, output):
    write(tmp_path / "a.txt", lines[:4000])
    size = 60_000 if command == "train-bpe" else 25_000
    arguments = command, "a.txt", "--vocab-size", size, "-o", output
    assert run(run(22, *arguments), *arguments) is None  # the first refusal's figure is enough, to the end
    assert Tokenizer.load(tmp_path / output, pattern="gpt4" if "tiktoken" in output else None).vocab_size == size


@pytest.mark.parametrize(("command", "trainer"), [("train-bpe", train_bpe), ("train-unigram", train_unigram)])
def test_an_extension_fits_in_the_limit(run, lines, sample_path, tmp_path, command, trainer):
    trainer(lines[:4000], 25_000).save(tmp_path / "base.leantok")
    arguments = sample_path, "--base", "base.leantok", "--vocab-size", 26_500, "-o", "t.json"
    holds_at_the_least_limit(run, command, *arguments)


def test_a_large_base_or_a_cluster_is_refused_before_it_is_opened(run, lines, sample_path, tmp_path, dask_client):
    train_unigram(lines[:4000], 25_000).save(tmp_path / "base.json")
    for option in (["--base", "base.json"], ["--scheduler", dask_client.scheduler.address]):
        assert run(22, "train-unigram", sample_path, *option, "--vocab-size", 26_500, "-o", "t.json") > 22


@pytest.mark.parametrize(("trainer", "megabytes"), [(train_bpe, 14), (train_unigram, 20)])
def test_a_call_adds_no_more_than_its_limit_and_learns_the_same(python, lines, tmp_path, trainer, megabytes):
    texts = [*lines, *(line[::-1] for line in lines)]
    write(tmp_path / "a.txt", texts)
    code = f"""{STATUS}
import tempfile
from leantok import read_texts, {trainer.__name__} as train
spills, temporary_file = [], tempfile.TemporaryFile
tempfile.TemporaryFile = lambda **options: spills.append(1) or temporary_file(**options)
before = status("VmRSS")
tokenizer = train(read_texts("a.txt"), 1000, threads=4, memory_limit="{megabytes}MB")
print(status("VmHWM") - before, len(spills), tokenizer.digest())
"""
    process = python("-c", code, cwd=tmp_path)
    assert not process.stderr
    added, spills, digest = process.stdout.split()
    assert int(added) <= megabytes * 10**6
    assert int(spills) > 1
    assert digest == trainer(read_texts(tmp_path / "a.txt"), 1000).digest()
