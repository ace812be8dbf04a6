import re

import pytest

import leantok
from tests.conftest import ROOT

LAYERS = {"_native": 0, "words": 1, "bpe": 2, "corpus": 3, "chat": 3, "hf": 3, "compat": 4, "cli": 4}
IMPORT = re.compile(r"^\s*(?:from|c?import) (leantok_train|torch|leantok\.\w+)", re.MULTILINE)


def test_imports_point_one_way():
    upward = {
        (path.relative_to(ROOT).as_posix(), imported)
        for package, layer in LAYERS.items()
        for path in (ROOT / "leantok" / package).rglob("*.p[yx]*")
        if path.suffix != ".pyc"
        for imported in IMPORT.findall(path.read_text(encoding="utf-8"))
        if LAYERS.get(imported.removeprefix("leantok."), 99) > layer
    }
    assert upward == {("leantok/bpe/tokenizer.py", "leantok.hf")}  # `as_hf`, when it is called


def test_import_loads_nothing_else(python):
    result = python("-c", "import sys; old = set(sys.modules); import leantok; print(*set(sys.modules) - old)")
    assert result.stdout.split() == ["leantok"]


def test_the_main_job_loads_no_numpy_or_torch(python):
    program = (
        "import sys, leantok; leantok.segment('ตัดคำ 分词'); leantok.train_bpe(['abab'], 258).encode('ab');"
        "print(sorted({'numpy', 'torch', 'regex', 'tqdm'} & set(sys.modules)))"
    )
    assert python("-c", program).stdout == "[]\n"


@pytest.mark.parametrize("name", dir(leantok))
def test_every_listed_name_resolves(name):
    assert getattr(leantok, name) is not None


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="no attribute 'segmenter'"):
        leantok.segmenter  # noqa: B018


def test_a_drop_in_is_imported_at_its_first_use(python):
    assert python("-c", "import leantok; print(leantok.compat.jieba.lcut('a b'))").stdout == "['a', ' ', 'b']\n"
