"""Split patterns: their names, their expressions, and which of them have a hand-written scanner."""

from __future__ import annotations

from leantok.bpe import scanner
from leantok.bpe.scanner import CASED, DIGIT, FINAL_SPACE, GPT2, GPT4, MARKS, NO_CONTRACTIONS

MAX_EXPRESSION = 10_000  # characters

_CONTRACTION = "(?i:'s|'t|'re|'ve|'m|'ll|'d)"
_CAPITAL, _SMALL = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_GPT4 = r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]++[\r\n]*|\s*[\r\n]|\s+(?!\S)|\s+"
_LLAMA3 = _CONTRACTION + r"|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+"
_O200K = (
    rf"[^\r\n\p{{L}}\p{{N}}]?{_CAPITAL}*{_SMALL}+{_CONTRACTION}?|"
    rf"[^\r\n\p{{L}}\p{{N}}]?{_CAPITAL}+{_SMALL}*{_CONTRACTION}?|"
    r"\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)

PATTERNS = {
    "gpt2": r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+",
    "gpt4": _GPT4,
    "cl100k": (
        r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+"
        r"|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
    ),
    "o200k": _O200K,
    "llama3": _LLAMA3,
    "qwen": _LLAMA3.replace("{1,3}", ""),
    "marks": _GPT4.replace(r"\p{L}+", r"[\p{L}]+").replace(r"\p{L}", r"\p{L}\p{M}"),
}

# Every spelling that gets a scanner. Those without a name are met in published vocabularies and training scripts.
SCANNERS = {
    PATTERNS["gpt2"]: GPT2,
    r"'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s": GPT2,
    r"'(?:[sdmt]|ll|ve|re)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+": GPT2,
    _GPT4: GPT4 | 3 * DIGIT,
    _GPT4.replace("{1,3}", "{1,2}"): GPT4 | 2 * DIGIT,  # nanochat
    PATTERNS["cl100k"]: GPT4 | 3 * DIGIT | FINAL_SPACE,
    PATTERNS["marks"]: GPT4 | 3 * DIGIT | MARKS,
    _LLAMA3: GPT4 | 3 * DIGIT,
    PATTERNS["qwen"]: GPT4 | DIGIT,
    PATTERNS["qwen"].replace(r"\p{L}+", r"[\p{L}\p{M}]+").replace(r"\s\p{L}", r"\s\p{L}\p{M}"): GPT4 | DIGIT | MARKS,
    _O200K: CASED | 3 * DIGIT,
    _O200K.replace(_CONTRACTION + "?", "").replace("{1,3}", ""): CASED | DIGIT | NO_CONTRACTIONS,  # Mistral's Tekken
}

# Hugging Face's engine, Oniguruma, reads `x{1,3}+` as `(?:x{1,3})+`, and `^` and `$` as the ends of a line.
_ATOM = r"\\[pPx]\{[^}]*\}|\\x[0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}|\\.|\[\^?\]?(?:\\.|\[:\w+:\]|[^\]\\])*\]|."
_PIECE = rf"(?s)({_ATOM})(?:(\{{\d*,?\d*\}})\+)?"


def _translate(expression: str, interval: str, anchors: dict[str, str]) -> str:
    """`expression` with each `x{m,n}+` rewritten by the template `interval`, and each of `anchors` replaced."""
    if not any(mark in expression.replace("[^", "") for mark in ("}++", *(f"{n}}}+" for n in "0123456789,"), *anchors)):
        return expression  # the usual case, which then needs no import
    import re

    pieces: list[str] = []
    groups: list[int] = []
    for atom, repeat in re.findall(_PIECE, expression):
        if atom == "(":
            groups.append(len(pieces))
        elif atom == ")" and groups:
            opening = groups.pop()
            atom = "".join(pieces[opening:]) + atom
            del pieces[opening:]
        pieces.append(interval.format(atom + repeat) if repeat else anchors.get(atom, atom))
    return "".join(pieces)


def _for_hugging_face(expression: str) -> str:
    return _translate(expression, "(?>{})", {} if "(?m" in expression else {"^": r"\A", "$": r"\z", r"\Z": r"\z"})


class Splitter:
    """Cuts text into the chunks of a pattern: a name in PATTERNS, or a regular expression as tiktoken reads it."""

    def __init__(self, pattern: str) -> None:
        if not isinstance(pattern, str):
            raise TypeError(f"pattern must be a str, not {type(pattern).__name__}")
        self.expression = PATTERNS.get(pattern, pattern)
        self.scanner = SCANNERS.get(self.expression)
        if self.scanner is not None:
            return
        if not pattern or pattern.replace("-", "").replace("_", "").isalnum():
            raise ValueError(f"unknown pattern {pattern!r}: use {', '.join(PATTERNS)}, or a regular expression")
        if len(pattern) > MAX_EXPRESSION:
            raise ValueError(f"the pattern has {len(pattern):,} characters; the limit is {MAX_EXPRESSION:,}")
        import regex

        anchors = {r"\z": r"\Z"} if "(?m" in pattern else {r"\z": r"\Z", "$": r"\Z"}  # `$` would pass a final line end
        try:
            self._regex = regex.compile(_translate(pattern, "{}+", anchors))
        except (regex.error, RecursionError, OverflowError) as error:
            raise ValueError(f"the pattern {pattern!r} is not a valid regular expression: {error}") from None

    @classmethod
    def from_hugging_face(cls, expression: str) -> Splitter:
        """The splitter that finds what `expression` finds in a `tokenizer.json`."""
        if expression in SCANNERS and expression != PATTERNS["cl100k"]:
            return cls(expression)
        if expression in (_for_hugging_face(PATTERNS["cl100k"]), PATTERNS["cl100k"].replace("{1,3}+", "{1,3}")):
            return cls("cl100k")
        expression = _translate(expression, "(?:{})+", {"^": r"(?<![^\n])", "$": r"(?![^\n])", r"\Z": r"(?=\n?\z)"})
        return cls(f"(?:{expression})" if expression.replace("-", "").replace("_", "").isalnum() else expression)

    @property
    def hugging_face_expression(self) -> str:
        """An expression with which `tokenizers` finds the same chunks."""
        return self.expression if self.scanner == GPT2 else _for_hugging_face(self.expression)

    def spans(self, text: str, *, empty: bool = False) -> list[tuple[int, int]]:
        """The code-point offsets of each chunk. An expression of the user's may leave gaps, and match `empty` text."""
        if self.scanner is None:
            return [match.span() for match in self._regex.finditer(text) if empty or match.end() > match.start()]
        end = 0
        return [(end, end := end + len(chunk)) for chunk in self.split(text)]

    def split(self, text: str) -> list[str]:
        """The chunks of `text`. As in tiktoken, what no alternative matches is left out."""
        from leantok._native.batch import to_utf8

        if self.scanner is None:
            return [text[start:end] for start, end in self.spans(text)]
        return scanner.split(self.scanner, to_utf8(text))

    def cut(self, data: bytes) -> int:
        """Where a long document may be cut (see `batch.Cut`). Nothing is known of an expression with no scanner."""
        return 0 if self.scanner is None else scanner.last_cut(self.scanner, data)
