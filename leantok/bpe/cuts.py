"""Where a long document may be cut, so that its parts, encoded apart, give the IDs of the whole."""

from __future__ import annotations

from leantok.bpe.nfc import is_boundary, to_nfc
from leantok.bpe.patterns import Splitter
from leantok.bpe.steps import MARK, Step

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from leantok._native.batch import Cut
    from leantok.bpe.encoder import Encoder
    from leantok.bpe.steps import AddedToken, Steps
    from leantok.bpe.vocabulary import Vocabulary

CONTEXT = 256  # bytes on each side of a cut that are looked at, besides the length of a token
TRIES = 40  # places that are looked at, further and further apart, before waiting for more text


def cutter(steps: Steps, tokens: Sequence[AddedToken], encoder: Encoder, vocabulary: Vocabulary) -> Cut:
    """The cut for these steps, with these added tokens looked for."""
    normalizes = Step("nfc") in steps.normalizers
    spellings = {spelling.replace(MARK, " ") for token in tokens for spelling in (token.content, _nfc(token.content))}
    propose = _splitter_cut(steps, encoder, vocabulary, bool(spellings) or normalizes)
    if not spellings and not normalizes:
        return propose
    reach = max(map(len, spellings), default=0) + 1  # characters
    margin = (12 if normalizes else 4) * reach + CONTEXT  # a composed character may come from three

    def clear_of_tokens(left: str, right: str) -> bool:
        """A token beside the cut, or beyond white space that it may strip, would change where the passages begin."""
        text = (left + right).replace(MARK, " ")
        start, stop = len(text[: len(left)].rstrip()) - 1, len(text) - len(text[len(left) :].lstrip()) + 1
        if start < reach or stop + reach > len(text):
            return False
        return all(text.find(found, start - len(found) + 1, stop + len(found) - 1) < 0 for found in spellings)

    def is_safe(data: bytes, cut: int) -> bool:
        left, right = _decode(data[max(cut - margin, 0) : cut]), _decode(data[cut : cut + margin])
        if not clear_of_tokens(left, right):
            return False
        if not normalizes:
            return True
        if not all(any(is_boundary(ord(character)) for character in part) for part in (left, right[0], right[1:])):
            return False
        left, right = _nfc(left), _nfc(right)
        return clear_of_tokens(left, right) and propose((left + right[0]).encode()) == len(left.encode())

    def cut(data: bytes) -> int:
        limit = len(data) - margin
        for attempt in range(TRIES):
            proposed = propose(data[: max(limit, 0)])
            if not proposed or is_safe(data, proposed):
                return proposed
            limit = proposed - attempt**2
        return 0

    return cut


def _splitter_cut(steps: Steps, encoder: Encoder, vocabulary: Vocabulary, in_passages: bool) -> Cut:
    """`in_passages`: something else splits the text first, so only a cut that holds in any context will do."""
    actions = [step.action for step in steps.splitters]
    while actions and actions[0] in ("marks", "prefix", "prefix_first"):
        del actions[0]
    if not actions and not vocabulary.has_whole_tokens:
        return encoder.last_seam
    if actions == ["words"]:
        return lambda data: max(data.rfind(b" "), 0)
    last = steps.splitters[-1] if actions else Step("")
    if last.behavior not in ("Matches", "Isolated") or not set(actions[:-1]) <= {"digits", "numbers"}:
        return lambda data: 0
    last_cut = Splitter(last.expression).cut
    if not in_passages and len(actions) == 1:
        return last_cut

    def local_cut(data: bytes) -> int:
        cut = last_cut(data)
        left, right = _decode(data[max(cut - 4, 0) : cut])[-1:], _decode(data[cut : cut + 4])[:1]
        return cut if last_cut((left + right).encode()) else 0

    return local_cut


def _nfc(text: str) -> str:
    return to_nfc(text.encode()).decode()


def _decode(data: bytes) -> str:
    """The whole characters of `data`."""
    return data.decode(errors="ignore")
