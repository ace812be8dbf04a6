"""The widest instruction set of this processor beside each narrower one, on the kernels that have a body for each."""

import os

from benches.harness import Case, Side
from benches.suites import encoding, words
from leantok._native.simd import levels


def on_each_level(function, *args):
    return [Side(level, function, args, env={"LEANTOK_SIMD": level}) for level in reversed(levels.available())]


def cases(corpora):
    for path in corpora.each("th"):
        sides = on_each_level(words.line_by_line, words.SETUPS["leantok"], "th", path, words.SAMPLE)
        yield Case("Levels: Thai words", sides, os.path.getsize(path))
    if prepared := encoding.prepare("qwen", corpora.scratch):
        _, mapped, _ = prepared
        for lang in "en", "th", "zh":
            for path in corpora.each(lang):
                sides = on_each_level(encoding.encode_file, "leantok", mapped, path, 1)
                yield Case(f"Levels: files to IDs, {lang}, Qwen", sides, os.path.getsize(path))
