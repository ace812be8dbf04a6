"""Documents as the BPE kernels take them: many in one block of UTF-8, and a long one over several blocks."""

from __future__ import annotations

from array import array

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    # Gets the rest of a document, from its start or an earlier cut, as far as it has been read (perhaps to the middle
    # of a character). Returns the last offset at which it may be cut whatever follows, or 0.
    Cut = Callable[[bytes], int]
    # A reader calls it before a large step, with the bytes that the step will add and what they are for. It makes room
    # under a memory limit, or raises ValueError.
    Reserve = Callable[[int, str], None]


class Batch:
    """`data` is valid UTF-8, and `ends` has the end offset of each document in it; the last is `len(data)`."""

    __slots__ = ("continued", "data", "ends", "unfinished")

    def __init__(self, data: bytes, ends: array[int], continued: bool = False, unfinished: bool = False) -> None:
        self.data = data
        self.ends = ends  # of type "q"
        self.continued = continued  # the first document began in the batch before
        self.unfinished = unfinished  # the last document goes on in the next batch


def keep_pages_between_batches(size: int) -> None:
    """Once glibc has freed a large block it keeps smaller ones, so a batch of `size` costs no page faults anew."""
    bytes(16 * size)


def to_utf8(text: str) -> bytes:
    """`text` in UTF-8. As in tiktoken, a pair of surrogates is one character, and a lone one is U+FFFD."""
    try:
        return text.encode()
    except UnicodeEncodeError:
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace").encode()


def character_start(data: bytes, offset: int) -> int:
    """The start of the character of UTF-8 that `offset` is in."""
    while 0 < offset < len(data) and data[offset] & 0xC0 == 0x80:  # a continuation byte
        offset -= 1
    return offset


def batches(texts: Iterable[str], size: int, cut: Cut, reserve: Reserve | None = None) -> Iterator[Batch]:
    """`texts` in batches of about `size` bytes. A reader that has a `batches` method makes them without any str."""
    if isinstance(texts, (str, bytes, bytearray)):
        raise TypeError(f"expected an iterable of texts, not one {type(texts).__name__}; put a single text in a list")
    if hasattr(texts, "batches"):
        return texts.batches(size, cut, reserve) if reserve else texts.batches(size, cut)
    return _pack(texts, size, cut)


def long_document(blocks: Iterable[bytes], cut: Cut) -> Iterator[Batch]:
    """The batches of one document that arrives in `blocks`, which may end anywhere."""
    rest, continued, next_try = bytearray(), False, 0
    for block in blocks:
        if len(rest) > next_try:
            data = bytes(rest)
            if end := cut(data):
                yield Batch(data[:end], array("q", [end]), continued, unfinished=True)
                del rest[:end]
                continued = True
            next_try = 2 * len(rest)  # so a stretch with no place to cut is searched a constant number of times
        rest += block
    yield Batch(bytes(rest), array("q", [len(rest)]), continued)


def _pack(texts: Iterable[str], size: int, cut: Cut) -> Iterator[Batch]:
    data, ends = bytearray(), array("q")
    for number, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(f"text {number} must be a str, not {type(text).__name__}")
        if ends and len(data) + len(text) + ends.itemsize * len(ends) > size:
            yield Batch(bytes(data), ends)
            data, ends = bytearray(), array("q")
        if len(text) > size:
            yield from long_document(_encode_slices(text, size // 3 + 1), cut)
        else:
            data += to_utf8(text)
            ends.append(len(data))
    if ends:
        yield Batch(bytes(data), ends)


def _encode_slices(text: str, length: int) -> Iterator[bytes]:
    start = 0
    while start < len(text):
        stop = start + length
        if "\udc00" <= text[stop : stop + 1] <= "\udfff":  # keep a pair of surrogates together
            stop += 1
        yield to_utf8(text[start:stop])
        start = stop
