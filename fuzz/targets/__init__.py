"""Each module has `TARGETS = {name: (function, seeds)}`.

`function(data)` feeds bytes to a parser or kernel, lets only the documented exceptions pass, and checks an invariant.
`seeds()` gives valid inputs to mutate.
"""

import importlib
import pkgutil
import tempfile
from contextlib import contextmanager
from pathlib import Path

KEPT = Path(__file__).parents[2] / "tests" / "formats"


def all_targets():
    modules = (importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__))
    return {name: target for module in modules for name, target in module.TARGETS.items()}


def one_of(*targets):
    """A target whose first byte chooses among `targets`."""

    def function(data):
        if data:
            targets[data[0] % len(targets)][0](data[1:])

    return function, lambda: [bytes([i]) + seed for i, (_, seeds) in enumerate(targets) for seed in seeds()]


@contextmanager
def saved(files):
    """The path of the first of `files`, in a folder that holds them all."""
    with tempfile.TemporaryDirectory() as folder:
        for name, data in files.items():
            Path(folder, name).write_bytes(data)
        yield Path(folder, next(iter(files)))
