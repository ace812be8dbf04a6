"""Decoding IDs as a model produces them."""

from __future__ import annotations

import codecs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable


class DecodeStream:
    """Holds back the bytes of a character until it is whole. The pieces join to what `decode` gives for all the IDs."""

    def __init__(self, to_bytes: Callable[[Iterable[int]], bytes], strips_prefix: bool) -> None:
        self._to_bytes = to_bytes
        self._strips_prefix = strips_prefix
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")

    def step(self, ids: int | Iterable[int]) -> str:
        """The text that one more ID, or several, complete. It is empty while a character is unfinished."""
        ids = ids.tolist() if hasattr(ids, "tolist") else ids
        data = self._to_bytes([ids] if isinstance(ids, int) else ids)
        if data and self._strips_prefix:
            data, self._strips_prefix = data.removeprefix(b" "), False
        return self._decoder.decode(data)

    def finish(self) -> str:
        """U+FFFD if the IDs ended inside a character; else nothing."""
        return self._decoder.decode(b"", final=True)
