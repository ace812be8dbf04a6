"""Where a long document may be cut, so that its parts, encoded apart, give the IDs of the whole.

A place is proposed by a divider or the model. It holds if no added token is near it, if every stage says that the text
round it settles what happens there, and if that text gives the same chunks in two parts as in one. Where there is no
such place, the model may allow one inside a chunk; relay.py then joins the parts.
"""

from __future__ import annotations

from array import array

from leantok._runtime.batch import Batch, character_start
from leantok.subword.steps.description import MARK
from leantok.subword.steps.stage import Divider, Rewriter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Sequence

    from leantok.subword.encoder import Encoder
    from leantok.subword.models.model import Model
    from leantok.subword.steps.stage import Stage

CONTEXT = 256  # bytes on each side of a cut that are looked at, besides the length of a token
SEARCHED = 1 << 16  # bytes in which a place is proposed
TRIES = 40  # places that are looked at, further and further apart, before waiting for more text
BYTES_PER_CHARACTER = 12  # at most: four in UTF-8, and a composed character may come from three
LONGEST_CACHED = 15  # bytes of a chunk; the cache would answer for the model, and drop the number that it carries


class Cutter:
    """`spellings` are those of the added tokens that are looked for, as they are given and as they are normalised."""

    def __init__(self, stages: Sequence[Stage], spellings: Collection[str], encoder: Encoder, model: Model) -> None:
        self._stages, self._encoder, self._model = stages, encoder, model
        self._dividers = [stage for stage in stages if isinstance(stage, Divider)]
        self._spellings = {spelling.replace(MARK, " ") for spelling in spellings}
        self._reach = max(map(len, spellings), default=0) + 1  # characters
        self._margin = BYTES_PER_CHARACTER * self._reach + CONTEXT

    def last_cut(self, data: bytes) -> int:
        """See `batch.Cut`."""
        if len(self._stages) == len(self._dividers) == 1 and not self._spellings:
            cut = self._dividers[0].last_cut(data)
            if cut is not None:
                return cut
        limit, dividers_propose = len(data) - self._margin, True
        for attempt in range(TRIES):
            start = character_start(data, max(limit - SEARCHED, 0))
            searched = data[start : max(limit, 0)]
            proposed = self._ask_dividers(searched) if dividers_propose else 0
            if not proposed:
                proposed, dividers_propose = self._guess(searched, attempt), False
            if not proposed:
                return 0
            if self._holds(data, start + proposed):
                return start + proposed
            limit = start + proposed - attempt**2
        return 0

    def last_cut_in_chunk(self, data: bytes) -> tuple[int, int]:
        """A late offset at which the model allows a chunk to be cut, or 0; and how many IDs both parts then give."""
        reach = self._model.reach
        margin = max(self._margin, BYTES_PER_CHARACTER * reach + CONTEXT)
        cut = len(data) - margin
        for attempt in range(TRIES if reach else 0):
            cut = character_start(data, cut - 1 - attempt**2)
            if cut <= 0:
                break
            parted = self._parted(data, cut, margin)
            if parted and min(map(len, parted)) > LONGEST_CACHED:
                shared = self._model.shared_ids(*map(_decode, parted))
                if shared is not None:
                    return cut, shared
        return 0, 0

    def _ask_dividers(self, data: bytes) -> int:
        return next((cut for divider in reversed(self._dividers) if (cut := divider.last_cut(data))), 0)

    def _guess(self, data: bytes, attempt: int) -> int:
        if not self._dividers:
            return self._model.last_seam(data)
        space = max(data.rfind(b" "), data.rfind(b"\n"))
        return space if space > 0 and attempt % 2 == 0 else character_start(data, max(len(data) - 1, 0))

    def _holds(self, data: bytes, cut: int) -> bool:
        parted = self._parted(data, cut, self._margin)
        if parted is None:
            return False
        return not parted or self._model.last_seam(parted[0][-1:] + parted[1][:1]) > 0

    def _parted(self, data: bytes, cut: int, margin: int) -> tuple[bytes, ...] | None:
        """The two sides of the chunk that a cut parts; empty if it parts none; None if it changes anything else."""
        left, right = _decode(data[max(cut - margin, 0) : cut]), _decode(data[cut : cut + margin])
        if not self._is_local(left, right):
            return None
        (before, before_ends), (after, after_ends) = self._chunks(left), self._chunks(right)
        whole, whole_ends = self._chunks(left + right)
        if not before or not after or whole != before + after:
            return None
        ends = {*before_ends, *(len(before) + end for end in after_ends)}
        if ends == set(whole_ends):
            return ()
        if ends - {len(before)} != set(whole_ends):
            return None
        last_start = before_ends[-2] if len(before_ends) > 1 else 0
        return before[last_start:], after[: after_ends[0]]

    def _is_local(self, left: str, right: str) -> bool:
        for stage in self._stages:
            if not (self._is_clear_of_tokens(left, right) and stage.is_local(left, right)):
                return False
            if isinstance(stage, Rewriter):
                left, right = stage.apply(left, True), stage.apply(right, True)
        return self._is_clear_of_tokens(left, right)

    def _is_clear_of_tokens(self, left: str, right: str) -> bool:
        """A token beside the cut, or beyond white space that it may strip, would change where the passages begin."""
        text = (left + right).replace(MARK, " ")
        start, stop = len(text[: len(left)].rstrip()) - 1, len(text) - len(text[len(left) :].lstrip()) + 1
        if start < self._reach or stop + self._reach > len(text):
            return False
        return all(text.find(found, start - len(found) + 1, stop + len(found) - 1) < 0 for found in self._spellings)

    def _chunks(self, text: str) -> tuple[bytes, array[int]]:
        data = text.encode()
        return self._encoder.split_block(Batch(data, array("q", [len(data)]), continued=True))


def _decode(data: bytes) -> str:
    """The whole characters of `data`."""
    return data.decode(errors="ignore")
