"""The pickles in `pickles/` were written by release 0.1.0, installed in /opt/release, with protocol 3."""

import gzip
import json
import pickle
import pickletools
import shutil
from pathlib import Path

import pytest

from tests.conftest import SAMPLE
from tests.formats.observations import observe
from tests.mecab_folder import write_dictionary

KEPT = Path(__file__).parent
EXPECTED = json.loads((KEPT / "pickles" / "expected.json").read_text(encoding="utf-8"))
USERS_FILES, INSTALL = "/opt/release/files", "/opt/release/leantok"


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """The user's files that the pickles refer to."""
    folder = tmp_path_factory.mktemp("release") / "files"
    shutil.copytree(KEPT, folder)
    shutil.copy(SAMPLE, folder)
    (folder / "tokenizer-v1.leantok").write_bytes(gzip.decompress((KEPT / "tokenizer-v1.leantok.gz").read_bytes()))
    write_dictionary(folder / "mecab")
    return folder


def kept_pickle(name, files):
    """The pickle, with the user's files in `files`, and the install that wrote it in a folder that is gone."""
    data = gzip.decompress((KEPT / "pickles" / f"{name}.pickle.gz").read_bytes())
    for opcode, text, start in reversed(list(pickletools.genops(data))):
        if opcode.name == "BINUNICODE" and text.startswith((USERS_FILES, INSTALL)):
            path = text.replace(USERS_FILES, str(files)).replace(INSTALL, str(files / "gone" / "leantok")).encode()
            data = data[: start + 1] + len(path).to_bytes(4, "little") + path + data[start + 5 + len(text.encode()) :]
    return data


@pytest.mark.parametrize("name", EXPECTED)
def test_a_released_pickle_opens_and_pickles_again(name, files):
    value = pickle.loads(kept_pickle(name, files))
    assert observe(name, value) == EXPECTED[name]
    assert observe(name, pickle.loads(pickle.dumps(value))) == EXPECTED[name]


@pytest.mark.parametrize("name", ["tokenizer", "model", "llama-config"])
def test_it_opens_in_a_process_that_has_imported_nothing(name, files, python, tmp_path):
    (tmp_path / "kept").write_bytes(kept_pickle(name, files))
    result = python("-c", "import pickle, sys; pickle.load(open(sys.argv[1], 'rb'))", tmp_path / "kept")
    assert (result.returncode, result.stderr) == (0, "")
