import pytest

import leantok
from tests.import_graph import PACKAGES, borrowed_members, cycles, imports, sources

LAYERS = ["_moved _native", "_runtime", "words", "subword", "chat corpus hf", "cli compat __main__"]
LAYER_OF = {name: layer for layer, names in enumerate(LAYERS) for name in names.split()}
EXCEPTION = ("leantok.subword.tokenizer", "leantok.hf.adapter")  # `Tokenizer.as_hf`, when it is called


def edges():
    """Between our own modules. `leantok` itself is left out: it is only the table of public names."""
    pairs = {(importer, module) for importer, module, _ in imports(sources()) if module.split(".")[0] in PACKAGES}
    assert EXCEPTION in pairs
    return {pair for pair in pairs if "leantok" not in pair} - {EXCEPTION}


def test_imports_point_one_way():
    def layer(module):
        return len(LAYERS) if module.startswith("leantok_train") else LAYER_OF[module.split(".")[1]]

    assert [(importer, module) for importer, module in sorted(edges()) if layer(module) > layer(importer)] == []


def test_no_modules_or_folders_import_each_other():
    assert list(cycles(edges())) == []


def test_imports_are_absolute_and_the_library_imports_no_torch():
    found = {(importer.split(".")[0], module.split(".")[0]) for importer, module, _ in imports(sources())}
    assert ("leantok_train", "torch") in found
    assert not found & {("leantok", "torch"), ("leantok", ""), ("leantok_train", "")}


def test_private_names_stay_in_their_module():
    modules = sources()
    private = [
        (importer, module, name)
        for importer, module, name in imports(modules)
        if module in modules and name.startswith("_") and not name.endswith("__")
    ]
    assert private + list(borrowed_members(modules)) == []


def test_the_checks_see_late_imports_cimports_and_borrowed_members():
    modules = {
        "p.a.x": "def f(y):\n    from p.b import (\n        y as z,\n    )\n    return y._secret",
        "p.a.w": "",
        "p.b.y": "from p.a.w cimport g\ndef _secret(): ...",
    }
    assert list(cycles(found[:2] for found in imports(modules))) == ["p: b -> a -> b"]
    assert list(borrowed_members(modules)) == [("p.a.x", "_secret")]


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
