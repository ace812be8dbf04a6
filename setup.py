"""Compile the kernels, and run the steps in `tables/` that generate their headers and data.

LEANTOK_CHECKED=1 makes a build with bounds checks, AddressSanitizer and UndefinedBehaviorSanitizer.
"""

import os
import runpy
import subprocess
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.modified import newer_group

CHECKED = os.environ.get("LEANTOK_CHECKED") == "1"
GENERATED = Path("build", "checked" if CHECKED else "generated")
SANITIZERS = ["-fsanitize=address,undefined", "-fno-sanitize-recover=undefined"]
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
    "freethreading_compatible": True,  # see _native/sharing.pxd
    "binding": False,  # plain built-in functions: quicker to call, and smaller modules
    "embedsignature": True,
    "embedsignature.format": "clinic",
}


def run_steps(folder: Path, *, headers: bool, library: Path = Path()) -> None:
    """Run the steps whose output in `folder` is stale. Each gets a process in which `library` has leantok."""
    folder.mkdir(parents=True, exist_ok=True)
    for script in sorted(Path("tables").glob("[!_]*.py")):
        step = runpy.run_path(str(script))
        if "OUTPUT" not in step or step["OUTPUT"].endswith(".h") != headers:
            continue
        output = folder / step["OUTPUT"]
        sources = [script, *(path for pattern in step.get("SOURCES", ()) for path in Path().glob(pattern))]
        if newer_group(sources, output):
            code = (
                f"import pathlib, sys; sys.path.insert(0, {str(library.resolve())!r}); "
                f"from tables.{script.stem} import write; write(pathlib.Path({str(output)!r}))"
            )
            subprocess.run([sys.executable, "-c", code], check=True)


class BuildKernelsAndTables(build_ext):
    def run(self) -> None:
        run_steps(GENERATED, headers=True)
        self.parallel = self.parallel or os.cpu_count()
        translated = cythonize(
            self.extensions, compiler_directives=DIRECTIVES, build_dir=str(GENERATED), nthreads=self.parallel
        )
        sources = {extension.name: extension.sources for extension in translated}
        for extension in self.extensions:
            extension.sources = sources[extension.name]
        super().run()
        library = Path() if self.inplace else Path(self.build_lib)
        run_steps(library / "leantok" / "data" / "built", headers=False, library=library)

    def build_extension(self, extension: Extension) -> None:
        if self.compiler.compiler_type != "msvc":
            extension.extra_compile_args = ["-O1", "-g", *SANITIZERS] if CHECKED else ["-O3", "-g0"]
            extension.extra_compile_args.append("-ffp-contract=off")  # a fused multiply-add would round differently
            extension.extra_link_args = SANITIZERS if CHECKED else []
        super().build_extension(extension)


def kernel(source: Path) -> Extension:
    folders = [source.parent, Path("leantok", "_native")]
    return Extension(
        ".".join(source.with_suffix("").parts),
        [source.as_posix()],
        include_dirs=[".", *map(str, folders), str(GENERATED)],
        depends=[header.as_posix() for folder in folders for header in folder.rglob("*.h")],
    )


if __name__ == "__main__":  # Cython's worker processes import this file again
    sys.path.insert(0, "")  # for `tables`: a build front end leaves the project off the path
    setup(
        ext_modules=[kernel(source) for source in sorted(Path().glob("leantok*/**/*.pyx"))],
        cmdclass={"build_ext": BuildKernelsAndTables},
    )
