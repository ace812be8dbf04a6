"""What a tokenizer does besides merging: added tokens, normalising, splitting, and the IDs put round a text."""

from __future__ import annotations

from collections import namedtuple

from leantok.bpe.patterns import Splitter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

MARK = "\u2581"  # SentencePiece's space. The tables hold a plain space in its place
MAX_STEPS = 32
MAX_ID = 2_000_000 - 1
MAX_ADDED_TOKEN = 1024  # characters

# A token that is found by its spelling before the text is split. A special one is found only where the caller allows
# it. The other flags are those of `tokenizers.AddedToken`.
AddedToken = namedtuple(
    "AddedToken",
    "content id special normalized lstrip rstrip single_word",
    defaults=(-1, True, False, False, False, False),
)

# `action` is a name in NORMALIZERS or SPLITTERS; only "split" has an `expression` and a `behavior`.
Step = namedtuple("Step", "action expression behavior", defaults=("", ""))

NORMALIZERS = (
    "nfc",
    "prepend",  # a space before the text
    "marks",  # each MARK becomes a space
)
SPLITTERS = (
    "marks",
    "prefix",  # a space before each piece that has none
    "prefix_first",  # the same, at the start of a document only
    "split",
    "digits",  # each digit is a piece
    "numbers",  # each run of digits is a piece
    "words",  # each space begins a piece
)
# What a "split" does with its expression's matches; "Matches" keeps them alone, as tiktoken does.
BEHAVIORS = ("Matches", "Isolated", "Removed", "MergedWithPrevious", "MergedWithNext", "Contiguous")

KEEP_SPACES, TRIM_SPACES, TRIM_BUT_PREFIX = range(3)  # whether a token's offsets leave out the spaces at its ends


class Steps(
    namedtuple(
        "Steps",
        "normalizers splitters sentencepiece strips_prefix trim before after json",
        defaults=(False, False, KEEP_SPACES, (), (), ""),
    )
):
    """`normalizers` and `splitters` are tuples of Step. `strips_prefix` takes a first space off decoded text.

    `before` and `after` are the IDs that `add_special_tokens=True` adds. `json` is the `tokenizer.json` that all this
    came from, if one did, without its tokens and merges.
    """

    __slots__ = ()

    @classmethod
    def from_pattern(cls, pattern: str) -> Steps:
        return cls((), (Step("split", Splitter(pattern).expression, "Matches"),))

    @property
    def pattern(self) -> str | None:
        return next((step.expression for step in reversed(self.splitters) if step.action == "split"), None)

    def normalize(self, text: str) -> bytes:
        """`text` as the normalisers leave it."""
        for step in self.normalizers:
            if step.action == "nfc":
                from leantok.bpe.nfc import to_nfc

                text = to_nfc(text.encode()).decode()
            else:
                text = " " + text if step.action == "prepend" else text.replace(MARK, " ")
        return text.encode()


def check_added_token(content: object) -> None:
    if not isinstance(content, str):
        raise TypeError(f"a token must be a str, not {type(content).__name__}: {content!r}")
    if not 0 < len(content) <= MAX_ADDED_TOKEN:
        raise ValueError(f"an added token has 1 to {MAX_ADDED_TOKEN:,} characters, not {len(content):,}")
    content.encode()  # a lone surrogate raises a ValueError that names it


def pieces(splitter: Splitter, behavior: str, text: str) -> list[tuple[int, int]]:
    """The spans that a "split" cuts `text` into. None is empty."""
    if behavior == "Matches":
        return splitter.spans(text)
    spans: list[tuple[int, int]] = []
    after_match = False
    for start, stop, is_match in _alternate(splitter.spans(text, empty=True), len(text)):
        joins = {
            "MergedWithPrevious": is_match and not after_match,
            "MergedWithNext": after_match and not is_match,
            "Contiguous": is_match == after_match,
        }.get(behavior)
        if joins and spans:
            spans[-1] = spans[-1][0], stop
        elif not (is_match and behavior == "Removed"):
            spans.append((start, stop))
        after_match = is_match
    return [(start, stop) for start, stop in spans if start < stop]


def _alternate(matches: Iterable[tuple[int, int]], length: int) -> Iterator[tuple[int, int, bool]]:
    """The matches and the gaps between them."""
    end = 0
    for start, stop in matches:
        if end < start:
            yield end, start, False
        yield start, stop, True
        end = stop
    if end < length:
        yield end, length, False
