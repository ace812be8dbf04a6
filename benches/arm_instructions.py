"""Count the instructions that the NEON bodies save, since time under an emulator says nothing.

Usage: python -m benches.arm_instructions TEXT_FILE..., after `make test-arm` has made build/arm.

QEMU logs each block of code that it translates, and each time that it runs one. The interpreter's own code is left out.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import leantok
from benches.harness import ROOT

SIZE = 30_000  # bytes of each text, whose log takes about 1 GB
LEVELS = ("portable", "neon")
JOBS = ("split", "encode", "train")
MARK = b"getppid"  # a system call that nothing else makes: one goes before each job, and one after

WHERE_THE_INTERPRETER_ENDS = """
import os, sys
program = os.path.realpath(sys.executable.removesuffix("-emulated"))
print(max(line.split()[0].split("-")[1] for line in open("/proc/self/maps") if line.rstrip().endswith(program)))
"""

PROGRAM = f"""
import os, sys, leantok
from array import array
from leantok._runtime.batch import Batch

def count(job, *arguments, **options):
    os.getppid()
    job(*arguments, **options)
    os.getppid()

leantok.train_bpe(["warm up"], 257, threads=1)
for path in sys.argv[1:]:
    text = open(path, encoding="utf-8").read()
    data = text.encode()
    counts = leantok.count_chunks([text], pattern="marks", threads=1)
    for level in {LEVELS}:
        os.environ["LEANTOK_SIMD"] = level
        tok = leantok.Tokenizer.load(path + ".leantok")
        tok.encode("warm up")
        count(tok.split_block, Batch(data, array("q", [len(data)])))
        count(tok.encode, text)
        count(leantok.train_bpe, counts, 800, threads=1)
"""


def counts_between_marks(log: Iterable[bytes]) -> Iterator[int]:
    sizes: dict[bytes, int] = {}  # of each block, by its address
    block, total, counting = None, 0, False
    for line in log:
        if line.startswith(b"Trace"):
            if counting:
                total += sizes[line.split(b"/")[1].lstrip(b"0")]
        elif line.startswith(b"IN:"):
            block = None
        elif line.startswith(b"0x"):
            if block is None:
                block = line[2 : line.index(b":")].lstrip(b"0")
                sizes[block] = 0
            sizes[block] += 1
        elif MARK in line:
            if counting:
                yield total
            total, counting = 0, not counting


def main(*paths: str) -> None:
    python = ROOT / "build" / "arm" / "python" / "bin" / "python-emulated"
    tree = ROOT / "build" / "arm" / "tree"
    end = subprocess.check_output([python, "-c", WHERE_THE_INTERPRETER_ENDS], text=True).strip()
    logging = {"QEMU_LOG": "in_asm,exec,nochain,strace", "QEMU_DFILTER": f"0x{end}..0xffffffffffff"}
    with tempfile.TemporaryDirectory() as folder:
        starts = [Path(folder, f"{number}.txt") for number in range(len(paths))]
        for path, start in zip(paths, starts, strict=True):
            with open(path, "rb") as file:
                start.write_bytes(b"".join(file.readlines(SIZE)))
                later = [line.decode() for line in file.readlines(60 * SIZE)]
            leantok.train_bpe(later, 8000, pattern="marks").save(f"{start}.leantok")
        log = Path(folder, "log")
        environment = os.environ | logging | {"QEMU_LOG_FILENAME": str(log), "PYTHONPATH": str(tree)}
        subprocess.run([python, "-c", PROGRAM, *starts], cwd=tree, env=environment, check=True)
        with open(log, "rb") as lines:
            counts = counts_between_marks(lines)
            print("| Instructions for each byte | portable | NEON | ratio |\n| --- | --: | --: | --: |")
            for path, start in zip(paths, starts, strict=True):
                portable, neon = ([next(counts) / start.stat().st_size for _ in JOBS] for _ in LEVELS)
                for job, slow, fast in zip(JOBS, portable, neon, strict=True):
                    print(f"| {job}, {Path(path).name} | {slow:.1f} | {fast:.1f} | {slow / fast:.2f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
