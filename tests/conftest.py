import lzma
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from leantok._native.simd import levels

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "demo" / "sample.txt"

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A shell starts a background job with Ctrl-C ignored, and the processes that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


# In CI, a test that skips for any other reason fails.
NO_SHARED_DATA = "needs the data in ../shared"
ALLOWED_SKIPS = {
    NO_SHARED_DATA: "the corpora are not in the repository",
    "needs a CUDA device": "CI has no GPU",
    "needs llama.cpp on the PATH": "it is too large to install in each run; transformers reads the GGUF files there",
}


def fail_unlisted_skip(report):
    if os.environ.get("CI") and report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        if reason not in ALLOWED_SKIPS:
            report.outcome = "failed"
            report.longrepr = f"skipped for a reason that is not in ALLOWED_SKIPS: {reason}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return fail_unlisted_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return fail_unlisted_skip((yield))


@pytest.fixture(params=levels.available())
def simd(request, monkeypatch):
    """Runs a test once on each instruction set of the machine. It holds for the kernels that the test makes."""
    monkeypatch.setenv("LEANTOK_SIMD", request.param)
    return request.param


@pytest.fixture(scope="session")
def shared():
    """The folder of corpora, gold data and cases beside the checkout."""
    folder = ROOT.parent / "shared"
    if not (folder / "data").is_dir():
        pytest.skip(NO_SHARED_DATA)
    return folder


@pytest.fixture(scope="session")
def corpus_lines(shared):
    """corpus_lines("th", size): whole lines from the start of a real corpus, about `size` characters of them."""

    def read(lang, size=200_000):
        with lzma.open(shared / "data" / "corpus" / f"{lang}.txt.xz", "rt", encoding="utf-8", newline="\n") as file:
            return file.readlines(size)

    return read


@pytest.fixture(scope="session")
def sample_path():
    """The demo's Thai, Chinese and English text."""
    return SAMPLE


@pytest.fixture(scope="session")
def sample_lines():
    return SAMPLE.read_text(encoding="utf-8").splitlines(keepends=True)


@pytest.fixture(scope="session")
def python():
    """python(*args, **options): run a fresh interpreter, and return the finished process with its output as text."""

    def run(*args, **options):
        command = [sys.executable, *map(str, args)]
        return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=600, check=False, **options)

    return run


@pytest.fixture(scope="session")
def dask_client():
    """A real cluster of two worker processes, on loopback. A worker that dies is started again."""
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        yield client
