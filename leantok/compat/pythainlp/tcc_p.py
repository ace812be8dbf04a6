"""`pythainlp.tokenize.tcc_p`: Thai Character Clusters by the rules that newmm uses."""

from __future__ import annotations

from leantok.words.thai import tcc as clusters

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator


def segment(text: str) -> list[str]:
    """The clusters of `text`; none for anything but a str."""
    return clusters.tcc(text) if isinstance(text, str) else []


def tcc(text: str) -> Iterator[str]:
    """The clusters of `text`, one at a time."""
    yield from segment(text)


def tcc_pos(text: str) -> set[int]:
    """The offsets at which a cluster ends."""
    return clusters.tcc_pos(text) if isinstance(text, str) else set()


def tcc_pos_array(text: str) -> bytearray:
    """One byte for each offset, 1 where a cluster ends."""
    return clusters.tcc_pos_array(text if isinstance(text, str) else "")
