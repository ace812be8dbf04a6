"""The SIMD and the portable scanner agree, and a cut changes no chunk."""

from leantok.bpe import scanner
from leantok.bpe.patterns import SCANNERS


def scan(data):
    text = data.decode(errors="ignore").encode()
    for number in set(SCANNERS.values()):
        chunks = scanner.split(number | scanner.PORTABLE, text)
        cut = scanner.last_cut(number, text[: len(text) * 3 // 4])
        assert scanner.split(number, text) == chunks
        assert scanner.split(number, text[:cut]) + scanner.split(number, text[cut:]) == chunks


TARGETS = {"scanners": (scan, lambda: ["It'll cost 1234.5!\r\n  camelCase น้ำ๓ 中文，A/\n/ \u3000é\u0301".encode() * 2])}
