"""Each module has `TARGETS = {name: (function, seeds)}`.

`function(data)` feeds bytes to a parser or kernel, lets only the documented exceptions pass, and checks an invariant.
`seeds()` gives valid inputs to mutate.
"""

import importlib
import pkgutil


def all_targets():
    modules = (importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__))
    return {name: target for module in modules for name, target in module.TARGETS.items()}
