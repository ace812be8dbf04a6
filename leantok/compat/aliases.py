"""Serving a package under a second name, so that each of its modules exists once and keeps one state."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType


def serve(alias: str, package: str) -> None:
    """From now on, `import alias` gives `package`, and `import alias.x` gives `package.x`."""
    module = import_module(package)
    if sys.modules.get(alias) is module:
        return
    for name in _imported(alias):
        del sys.modules[name]
    finder = AliasFinder(alias, package)
    finder.register()
    sys.meta_path.insert(0, finder)


class AliasFinder(MetaPathFinder, Loader):
    """Without it, Python would find a submodule in the package's folder and run it again under the other name."""

    def __init__(self, alias: str, package: str) -> None:
        self.alias, self.package = alias, package

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] != self.alias or find_spec(self.real_name(name)) is None:
            return None
        return ModuleSpec(name, self)

    def exec_module(self, module: ModuleType) -> None:
        """`module` is a blank. An import gives what stands in `sys.modules` afterwards."""
        import_module(self.real_name(module.__name__))
        self.register()

    def real_name(self, name: str) -> str:
        return self.package + name.removeprefix(self.alias)

    def register(self) -> None:
        """Enter every module of the package that has been imported under its other name too."""
        for name in _imported(self.package):
            sys.modules[self.alias + name.removeprefix(self.package)] = sys.modules[name]


def _imported(package: str) -> list[str]:
    return [name for name in list(sys.modules) if name == package or name.startswith(f"{package}.")]
