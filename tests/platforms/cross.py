"""Usage: cross.py TREE SUFFIX COMPILER [ARGUMENT...]

Copies the checkout to TREE, and compiles its kernels there for another Python, whose modules end in SUFFIX. Only what
has changed is done again. The generated C and the built tables suit every platform, so they are the checkout's own.
"""

import os
import runpy
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from Cython.Build import cythonize
from setuptools.modified import newer_group


def copy_checkout(tree):
    listed = subprocess.check_output(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], text=True)
    files = [*filter(os.path.isfile, listed.split("\0")), *map(str, Path("leantok/data/built").iterdir())]
    for stale in {str(path.relative_to(tree)) for path in tree.rglob("*.py")}.difference(files):
        (tree / stale).unlink()
    for name in files:
        (tree / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(name, tree / name)


def main(tree, suffix, compiler, *arguments):
    sys.path.insert(0, "")
    setup = runpy.run_path("setup.py")
    setup["run_steps"](setup["GENERATED"], headers=True)
    kernels = cythonize(
        [setup["kernel"](source) for source in sorted(Path().glob("leantok*/**/*.pyx"))],
        compiler_directives=setup["DIRECTIVES"],
        build_dir=str(setup["GENERATED"]),
        quiet=True,
    )
    copy_checkout(Path(tree))

    def compile_kernel(kernel):
        module = Path(tree, kernel.name.replace(".", "/") + suffix)
        if newer_group([*kernel.sources, *kernel.depends], module):
            includes = [f"-I{folder}" for folder in kernel.include_dirs]
            flags = ["-shared", "-DNDEBUG", "-fwrapv", "-ffp-contract=off", *includes]
            subprocess.run([compiler, *flags, *kernel.sources, "-o", module, *arguments], check=True)

    with ThreadPoolExecutor(int(os.environ.get("JOBS", os.cpu_count()))) as pool:
        list(pool.map(compile_kernel, kernels))


if __name__ == "__main__":
    main(*sys.argv[1:])
