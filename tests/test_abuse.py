"""Every kernel under strain: many calls, many threads, a fork, no memory left and no disk left."""

import gc
import multiprocessing
import os
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

import leantok
from tests.conftest import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs fork, /proc and resource limits")
TEXT = "แมวกินปลา 12.5 北京大学 Hello\n"


def make_calls(sample_lines):
    """Functions of a text, each on one shared object."""
    tok = leantok.train_bpe(sample_lines, 600)
    engines = [{"lang": "th"}, {"lang": "zh", "words": ["大学 Hello"]}, {"lang": "ja"}, {"repair": True}]
    segmenters = [leantok.Segmenter(**options) for options in [*engines, {"lang": "th", "engine": "learned"}]]
    return [
        *(segmenter.segment for segmenter in segmenters),
        segmenters[0].spans,
        segmenters[2].analyze,
        leantok.tcc,
        leantok.Trie(["แมว", "แม"]).prefixes,
        tok.encode,
        tok.encode_with_offsets,
        lambda text: tok.decode(tok.encode(text)),
    ]


@pytest.fixture(scope="module")
def calls(sample_lines):
    return make_calls(sample_lines)


def repeat(calls, times):
    for call in calls:
        for _ in range(times):
            call(TEXT)


def resident():
    with open("/proc/self/statm") as file:
        return int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE")


GROWTH = """
import sys
from tests.test_abuse import make_calls, repeat, resident
calls = make_calls(sys.stdin.buffer.read().decode().splitlines(keepends=True))
repeat(calls, 1000)
before = resident()
repeat(calls, 1_000_000 // len(calls))
print(resident() - before)
"""


def test_a_million_calls_leak_nothing(calls, python, sample_lines):
    repeat(calls, 1000)
    tracemalloc.start()  # it sees every allocation of ours, and finds a byte lost in each call
    repeat(calls, 2000)
    gc.collect()  # empties Python's free lists
    snapshot = tracemalloc.take_snapshot()
    tracemalloc.stop()
    ours = [tracemalloc.Filter(True, files) for files in (__file__, f"{leantok.__path__[0]}/*")]  # not other threads'
    assert sum(trace.size for trace in snapshot.filter_traces(ours).traces) < 2000
    if "LD_PRELOAD" not in os.environ:  # a sanitizer holds on to what is freed
        result = python("-c", GROWTH, input="".join(sample_lines), cwd=ROOT)  # where no other test adds pages
        assert result.returncode == 0, result.stderr[-2000:]
        assert int(result.stdout) < 1 << 20


def test_eight_threads_on_one_object_agree_with_one(calls, sample_lines):
    texts = [line * (1 + i % 40) for i, line in enumerate(sample_lines * 2)]
    with ThreadPoolExecutor(8) as pool:
        for call in calls:
            assert list(pool.map(call, texts)) == list(map(call, texts))


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_fork_after_threads_gives_the_same_answers(sample_lines):
    lines, segmenter = sample_lines * 100, leantok.Segmenter()

    def work():
        tok = leantok.train_bpe(lines, 500, threads=2)
        return segmenter.segment_batch(lines, threads=2), tok.encode_batch(lines, threads=2)

    expected = work()
    child = multiprocessing.get_context("fork").Process(target=lambda: sys.exit(work() != expected), daemon=True)
    child.start()
    child.join(120)
    assert child.exitcode == 0


STRICT_MALLOC = {"MALLOC_MMAP_THRESHOLD_": "16384", "MALLOC_ARENA_MAX": "1"}  # so that glibc keeps no room in reserve
STARVED = """
import random, resource, leantok
text = "".join(random.Random(0).choices("กขคงจเาิ中文大学です ab", k=1_000_000))
tok, words = leantok.train_bpe([text[:5000]], 300), text.split()
jobs = [
    *(leantok.Segmenter(lang).segment for lang in ("th", "zh", "ja")),
    leantok.Segmenter("th", engine="learned").spans,
    leantok.tcc,
    tok.encode_with_offsets,
    lambda text: tok.encode(text, threads=1),
    lambda text: leantok.train_bpe([text], 400, threads=1),
    lambda text: leantok.Trie(words[: len(text)]),
    lambda text: leantok.Dictionary.build(words[: len(text)]),
]
refused = 0
for job in jobs:
    job(text[:5000])
    for spare in (1 << 16, 1 << 19, 1 << 22):
        size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (size + spare, resource.RLIM_INFINITY))
        try:
            job(text)
        except MemoryError:
            refused += 1
        resource.setrlimit(resource.RLIMIT_AS, (resource.RLIM_INFINITY,) * 2)
    job(text[:5000])
print(refused)
"""


@pytest.mark.skipif("LD_PRELOAD" in os.environ, reason="a sanitizer reserves its address space beforehand")
def test_a_failed_allocation_is_a_memory_error_and_the_object_still_works(python):
    result = python("-c", STARVED, env={**os.environ, **STRICT_MALLOC})
    assert result.returncode == 0, result.stderr[-2000:]
    assert int(result.stdout) >= 15


@pytest.mark.parametrize(
    "command",
    [
        ["train-bpe", "sample.txt", "--vocab-size", "900", "-o", "out.leantok"],
        ["train-bpe", "sample.txt", "--vocab-size", "900", "-o", "out.json"],
        ["encode", "kept.leantok", "sample.txt", "-o", "out.bin"],
        ["dict", "words.txt", "-o", "out.dictionary"],
    ],
    ids=lambda command: command[-1],
)
def test_a_full_disk_gives_one_line_and_leaves_nothing(command, python, sample_path, tmp_path):
    import resource

    text = sample_path.read_text(encoding="utf-8")
    (tmp_path / "sample.txt").write_text(text, encoding="utf-8")
    (tmp_path / "words.txt").write_text("\n".join(text.split()), encoding="utf-8")
    leantok.train_bpe([text], 300).save(tmp_path / "kept.leantok")
    before = sorted(tmp_path.iterdir())

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    result = python("-B", "-m", "leantok", *command, cwd=tmp_path, preexec_fn=fill_disk)
    message = result.stderr.splitlines()[-1].replace(".idx", "")  # a token file's index may be the first to fill it
    assert message == f"leantok: error: {command[-1]}: File too large"
    assert (result.returncode, sorted(tmp_path.iterdir())) == (1, before)
