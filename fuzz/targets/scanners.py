"""The SIMD and the portable scanners agree, and a cut changes no chunk. An expression is translated or refused."""

import functools
import os
from unittest import mock

from leantok.subword.steps.description import Step
from leantok.subword.steps.splitters.patterns import Splitter
from leantok.subword.steps.splitters.runs import Runs
from leantok.subword.steps.splitters.scanners.table import PATTERNS, SCANNERS, scanner_for


@functools.cache
def scanners(level):
    with mock.patch.dict(os.environ, LEANTOK_SIMD=level):
        return [*map(scanner_for, SCANNERS), *(Runs(Step(action)) for action in ("bert", "whitespace"))]


def scan(data):
    text = data.decode(errors="ignore").encode()
    for portable, best in zip(scanners("portable"), scanners(""), strict=True):
        chunks = portable.split(text)
        assert best.split(text) == chunks
        if not isinstance(best, Runs):  # whose chunks still have their white space
            cut = best.last_cut(text[: len(text) * 3 // 4])
            assert best.split(text[:cut]) + best.split(text[cut:]) == chunks


def translate(data):
    expression, text = data[:200].decode(errors="ignore"), "aB ก้1\n中"
    if "(?V" in expression:  # `regex` alone reads these
        return
    for read in Splitter, Splitter.from_hugging_face:
        try:
            splitter = read(expression)
            restored = Splitter.from_hugging_face(splitter.hugging_face_expression)
        except ValueError:
            continue
        assert restored.spans(text) == splitter.spans(text)


TARGETS = {
    "scanners": (scan, lambda: ["It'll cost 1234.5!\r\n  camelCase น้ำ๓ 中文〇・，A/\n/ \u3000é\u0301\0".encode() * 2]),
    "expressions": (translate, lambda: [pattern.encode() + b"|x" for pattern in PATTERNS.values()]),
}
