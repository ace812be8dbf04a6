import shutil
import sys

import pytest

import leantok
import leantok_train
from tests.train.tiny import TINY


@pytest.fixture(scope="session")
def corpus(tmp_path_factory, sample_lines, sample_path):
    """(tokens.bin, its tokenizer's file) for the sample."""
    folder = tmp_path_factory.mktemp("corpus")
    tokenizer = leantok.train_bpe(sample_lines, 600, special_tokens=["<|endoftext|>"])
    tokenizer.save(folder / "sample.leantok")
    leantok.encode_files(tokenizer, [sample_path], folder / "tokens.bin")
    return folder / "tokens.bin", folder / "sample.leantok"


@pytest.fixture(scope="session")
def fitted(corpus, tmp_path_factory):
    """The result of an unbroken `fit` on one thread. Leave its folder as it is."""
    return leantok_train.fit(*corpus, tmp_path_factory.mktemp("fitted") / "run", config=TINY, threads=1)


@pytest.fixture(scope="session")
def fitted_by_torch(corpus, tmp_path_factory):
    """The same, on the torch back end."""
    return leantok_train.fit(*corpus, tmp_path_factory.mktemp("torch") / "run", config=TINY, threads=1, backend="torch")


@pytest.fixture(params=["native", "torch"])
def backend(request):
    return request.param


@pytest.fixture
def unbroken(backend, request):
    """`fitted`, on each back end."""
    return request.getfixturevalue("fitted" if backend == "native" else "fitted_by_torch")


@pytest.fixture
def torch_run(fitted_by_torch, tmp_path):
    """A test's own copy of the run that torch made."""
    return shutil.copytree(fitted_by_torch.folder, tmp_path / "torch-run")


@pytest.fixture(scope="session")
def _whole_flow(tmp_path_factory, sample_path):
    folder = tmp_path_factory.mktemp("flow")
    shutil.copy(sample_path, folder / "sample.txt")
    leantok_train.run(folder / "sample.txt", folder / "run", config=TINY)
    return folder


@pytest.fixture
def flow(_whole_flow, tmp_path):
    """A test's own copy of the folder that `run` made, with sample.txt beside it."""
    shutil.copytree(_whole_flow, tmp_path, dirs_exist_ok=True)
    return tmp_path / "run"


@pytest.fixture
def no_plot(monkeypatch):
    """As if matplotlib were not installed. Drawing takes longer than a tiny run."""
    monkeypatch.setitem(sys.modules, "matplotlib", None)
