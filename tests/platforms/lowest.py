"""Usage: lowest.py [EXTRA...]. Prints the lowest version that pyproject.toml allows of each dependency, for pip."""

import re
import sys
from pathlib import Path

import tomllib

project = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))["project"]
extras = project["optional-dependencies"]
for requirement in [*project["dependencies"], *(entry for name in sys.argv[1:] or extras for entry in extras[name])]:
    print(re.sub(r">=([\d.]+)(,<[\d.]+)?", r"==\1", requirement, count=1))
