"""Run atheris on each target in turn. Inputs that fail are kept in the working folder as NAME-crash-*."""

import argparse
import subprocess
import sys
from functools import partial
from pathlib import Path

import atheris

from fuzz.targets import all_targets


def mutate(data: bytes, most: int) -> bytes:
    return atheris.Mutate(data, max(most, len(data)))[:most]


def fuzz(name: str, seconds: int) -> None:
    """Fuzz one target. libFuzzer ends the process."""
    with atheris.instrument_imports(include=["leantok", "leantok_train"]):
        from fuzz.containers import guard_sections, mutate_section

        function, seeds = all_targets()[name]
        for seed in seeds():  # imports what is imported on first use
            function(seed)
    guard_sections()
    corpus = Path("corpus", name)
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds()):
        (corpus / f"seed-{number}").write_bytes(seed)
    options = [f"-max_total_time={seconds}", "-timeout=30", f"-artifact_prefix={name}-", "-verbosity=0"]
    options += ["-len_control=50", "-print_funcs=0", "-print_final_stats=1"]
    atheris.Setup([sys.argv[0], str(corpus), *options], function, custom_mutator=partial(mutate_section, mutate=mutate))
    atheris.Fuzz()


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help="default: all")
    parser.add_argument("--seconds", type=int, default=600, help="for each target (default: 600)")
    args = parser.parse_args()
    if len(args.targets) == 1:
        fuzz(args.targets[0], args.seconds)
    failed = []
    for name in args.targets or all_targets():
        print(f"== {name}", flush=True)
        if subprocess.run([sys.executable, "-m", "fuzz", name, f"--seconds={args.seconds}"]).returncode:
            failed.append(name)
    print("failed:", ", ".join(failed) or "none")
    return bool(failed)


sys.exit(main())
