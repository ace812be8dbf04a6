"""A split pattern: a name, or a regular expression. It runs on its hand-written scanner if it has one."""

from __future__ import annotations

from leantok.subword.steps.splitters.scanners.table import (
    ALL_MARKS,
    BLOOM_SPLIT,
    DEEPSEEK_SPLITS,
    PATTERNS,
    SCANNERS,
    WITHOUT_MARKS,
    marked_spelling,
    scanner_for,
    scanner_row,
)

__all__ = ["PATTERNS", "Splitter", "from_hugging_face", "with_marks"]

_POSSESSIVE_DIGITS = r"\p{N}{1,3}+"  # in cl100k. Oniguruma reads it as (?:\p{N}{1,3})+
_MARKED_WORD = "น้ำ"


class Splitter:
    """Cuts text into the chunks of a pattern: a name in PATTERNS, or a regular expression as tiktoken reads it."""

    def __init__(self, pattern: str) -> None:
        if not isinstance(pattern, str):
            raise TypeError(f"pattern must be a str, not {type(pattern).__name__}")
        self.expression = PATTERNS.get(pattern, pattern)
        self.scanner = scanner_for(self.expression)
        if self.scanner is not None:
            return
        if _looks_like_a_name(pattern):
            raise ValueError(f"unknown pattern {pattern!r}: use {', '.join(PATTERNS)}, or a regular expression")
        from leantok.subword.steps.expressions.matcher import Matcher

        self._matcher = Matcher(pattern)

    def __reduce__(self) -> tuple[type[Splitter], tuple[str]]:
        return Splitter, (self.expression,)

    @classmethod
    def from_hugging_face(cls, expression: str) -> Splitter:
        """The splitter that finds what `expression` finds in a `tokenizer.json`."""
        return cls(from_hugging_face(expression))

    @classmethod
    def stored(cls, expression: str) -> Splitter:
        """The splitter of a file from leantok 0.1, which took whatever `regex` takes."""
        try:
            return cls(expression)
        except ValueError:
            from leantok.subword.steps.expressions.matcher import AS_REGEX

            return cls(AS_REGEX + expression)

    @property
    def is_gpt2(self) -> bool:
        """Whether it finds the chunks that the ByteLevel step of `tokenizers` finds by itself."""
        return SCANNERS.get(self.expression) == SCANNERS[PATTERNS["gpt2"]]

    @property
    def hugging_face_expression(self) -> str:
        """An expression with which `tokenizers` finds the same chunks. Raises ValueError if there is none."""
        return self._matcher.for_hugging_face() if self.scanner is None else _for_hugging_face(self.expression)

    def spans(self, text: str, *, empty: bool = False) -> list[tuple[int, int]]:
        """The code-point offsets of each chunk. An expression of the user's may leave gaps, and match `empty` text."""
        if self.scanner is None:
            return [span for span in self._matcher.spans(text) if empty or span[0] < span[1]]
        end = 0
        return [(end, end := end + len(chunk)) for chunk in self.split(text)]

    def split(self, text: str) -> list[str]:
        """The chunks of `text`. As in tiktoken, what no alternative matches is left out."""
        from leantok._runtime.batch import to_utf8

        if self.scanner is None:
            return [text[start:end] for start, end in self.spans(text)]
        return self.scanner.split(to_utf8(text))

    def cut(self, data: bytes) -> int:
        """Where a long document may be cut (see `batch.Cut`). Nothing is known of an expression with no scanner."""
        return 0 if self.scanner is None else self.scanner.last_cut(data)


def from_hugging_face(expression: str) -> str:
    """An expression of a `tokenizer.json`, in tiktoken's syntax. A well-known one needs no parsing."""
    escaped = expression.replace("[^\r\n", r"[^\r\n").replace("[\r\n", r"[\r\n")  # DeepSeek's has real line ends
    for known in *SCANNERS, *DEEPSEEK_SPLITS, BLOOM_SPLIT:
        if escaped in (_for_hugging_face(known), known.replace(_POSSESSIVE_DIGITS, _POSSESSIVE_DIGITS[:-1])):
            return known
    portable = escaped.replace(f"(?>{_POSSESSIVE_DIGITS[:-1]})", _POSSESSIVE_DIGITS).replace(r"\z", "$")
    if scanner_row(portable) and _for_hugging_face(portable) == escaped:  # one with chosen marks
        return portable
    from leantok.subword.steps.expressions import matcher

    translated = matcher.from_hugging_face(expression)
    return f"(?:{translated})" if _looks_like_a_name(translated) else translated


def with_marks(pattern: str, marks: str = ALL_MARKS) -> str:
    """The expression of `pattern`, changed so that a combining mark counts as a letter. Other text splits as before.

    `marks` may list the only ones that are to count so.
    """
    splitter = Splitter(pattern)
    if splitter.expression in WITHOUT_MARKS:
        return marked_spelling(splitter.expression, marks)
    if (row := scanner_row(splitter.expression)) and (chosen := row[1].get("chosen")):
        return splitter.expression.replace(chosen, marks if marks == ALL_MARKS else "".join(sorted({*chosen, *marks})))
    if _keeps_marks(splitter):
        return splitter.expression
    from leantok.subword.steps.expressions.marks import letters_with_marks

    widest, changed = (letters_with_marks(splitter.expression, some) for some in (ALL_MARKS, marks))
    if widest is None or changed is None or not _keeps_marks(Splitter(widest)):
        raise ValueError(rf"the pattern {pattern!r} cannot be made to keep marks: it does not find words by \p{{L}}")
    return changed


def _keeps_marks(splitter: Splitter) -> bool:
    return splitter.split(_MARKED_WORD) == [_MARKED_WORD]


def _for_hugging_face(known: str) -> str:
    """Only cl100k's needs a change, among the well-known expressions."""
    if _POSSESSIVE_DIGITS not in known:
        return known
    return known.replace(_POSSESSIVE_DIGITS, f"(?>{_POSSESSIVE_DIGITS[:-1]})").replace("$", r"\z")


def _looks_like_a_name(pattern: str) -> bool:
    return not pattern or pattern.replace("-", "").replace("_", "").isalnum()
