"""What a tokenizer does round its model, as plain data: added tokens, steps, and the IDs put round a text."""

from __future__ import annotations

from collections import namedtuple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MARK = "\u2581"  # SentencePiece's space
MAX_STEPS = 32
MAX_ID = 2_000_000 - 1
MAX_ADDED_TOKEN = 1024  # characters

# An alphabet is how the bytes that a model sees are spelt in files.
BYTES = "bytes"  # each byte as a visible character, as GPT-2 does
MARKS = "marks"  # as UTF-8, but a space is spelt MARK: text then needs no copy to have its spaces marked
TEXT = "text"  # as UTF-8
ALPHABETS = (BYTES, MARKS, TEXT)

KEEP_SPACES, TRIM_SPACES, TRIM_BUT_PREFIX = range(3)  # whether a token's offsets leave out the spaces at its ends

# A token that is found by its spelling before the text is split. A special one is found only where the caller allows
# it. The other flags are those of `tokenizers.AddedToken`. The ID -1 stands for the spelling's own, or else the next.
# `normalized` may also be AS_SPELT: the token is looked for in normalised text, but is not normalised itself.
AS_SPELT = 2
AddedToken = namedtuple(
    "AddedToken",
    "content id special normalized lstrip rstrip single_word",
    defaults=(-1, True, False, False, False, False),
)


class Step(namedtuple("Step", "action expression behavior data", defaults=("", "", b""))):
    """`action` names a row. Two strings and a table of bytes, which may be mapped, are for that row to read."""

    __slots__ = ()

    def __getnewargs__(self) -> tuple[Any, ...]:
        return self.action, self.expression, self.behavior, bytes(self.data)


class Steps(
    namedtuple("Steps", "normalizers splitters trim before after json decoder", defaults=(KEEP_SPACES, (), (), "", ""))
):
    """`normalizers` and `splitters` are tuples of Step. `before` and `after` are the IDs put round a single text.

    `json` is the JSON form: a `tokenizer.json` without its model and added tokens. It is empty for one pattern alone.
    `decoder` is the JSON of a decoder to use in place of the one there, or empty.
    """

    __slots__ = ()

    @property
    def pattern(self) -> str | None:
        return next((step.expression for step in reversed(self.splitters) if step.action == "split"), None)


# A kind of step.
# `stage` is "module:name" of what makes the running Stage from a Step, or None if `read` gives other rows' steps.
# `json_type` is its "type" in a tokenizer.json, or None.
# `read(entry, reading)` gives the Steps for such an entry. With None, that is one Step with no settings.
# `after_marks` says that `read` also copes with `reading.marked`; where a step does not, the alphabet is TEXT.
Row = namedtuple("Row", "stage json_type read after_marks", defaults=(None, None, False))

# Where a reader is. `marked`: a "marks" step has run, so each space in the text stands for MARK.
Reading = namedtuple("Reading", "alphabet marked")


def unsupported(what: str) -> ValueError:
    return ValueError(f"{what} is not supported")
