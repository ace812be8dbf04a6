"""Every import in the source: at the top of a file or late, for types only, and `cimport`."""

import re
from functools import cache
from graphlib import CycleError, TopologicalSorter

import leantok
from tests.conftest import ROOT

PACKAGES = ("leantok", "leantok_train")
FROM = re.compile(r"^\s*from ([\w.]+) c?import (?:\(([^)]*)\)|(.*))", re.MULTILINE)
PUBLIC_IN_PYTHON = {"_asdict", "_fields", "_make", "_replace", "_exit"}  # a named tuple's, and os._exit
PLAIN = re.compile(r"^\s*c?import ([\w.]+)", re.MULTILINE)


@cache
def sources():
    """The code of each module, without its docstrings and comments. A .pxd and its .pyx are one module."""
    modules = {}
    for path in sorted(path for package in PACKAGES for path in (ROOT / package).rglob("*")):
        if path.suffix in (".py", ".pyx", ".pxd"):
            name = ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
            code = re.sub(r'(?s:""".*?""")|(?:^|\s)# .*', "", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
            modules[name] = modules.get(name, "") + code
    return modules


def imports(modules):
    """(importer, module, name) for each name that is imported. `name` is "" for a whole module."""
    for importer, code in modules.items():
        for module in PLAIN.findall(code):
            yield importer, module, ""
        for module, *lists in FROM.findall(code):
            for name in re.findall(r"(\w+)(?: as \w+)?", "".join(lists)):
                if f"{module}.{name}" in modules:
                    yield importer, f"{module}.{name}", ""
                elif module == "leantok" and name in leantok.__all__:
                    yield importer, getattr(leantok, name).__module__, name
                else:
                    yield importer, module, name


def cycles(edges):
    """A cycle among the children of each package that has one. A child is a module, or a folder with all in it."""
    graphs = {}
    for importer, module in edges:
        ours, theirs = [*importer.split("."), "__init__"], [*module.split("."), "__init__"]
        depth = next((i for i, (a, b) in enumerate(zip(ours, theirs, strict=False)) if a != b), None)
        if depth is not None:
            graphs.setdefault(".".join(ours[:depth]), {}).setdefault(theirs[depth], set()).add(ours[depth])
    for package, graph in graphs.items():
        try:
            TopologicalSorter(graph).prepare()
        except CycleError as error:
            yield f"{package}: {' -> '.join(error.args[1])}"


def borrowed_members(modules):
    """(module, name) where a module uses a private member that only other modules define."""
    defined = {
        module: {"".join(match) for match in re.findall(r"(?:def|class) (_[a-zA-Z]\w*)|self\.(_[a-z]\w*)", code)}
        for module, code in modules.items()
    }
    ours = set().union(*defined.values()) - PUBLIC_IN_PYTHON
    for module, code in modules.items():
        for name in sorted(set(re.findall(r"(?<!super\(\))\.(_[a-zA-Z]\w*)", code)) & ours - defined[module]):
            yield module, name
