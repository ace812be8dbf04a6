"""`pythainlp.tokenize.tcc`: Thai Character Clusters by the classic rules."""

from __future__ import annotations

from leantok.words.thai import tcc as clusters
from leantok.words.tokens import Cutter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_cutter = Cutter(clusters.ClusterEngine(classic=True))


def segment(text: str) -> list[str]:
    """The clusters of `text`; none for anything but a str."""
    return _cutter.segment(text) if isinstance(text, str) else []


def tcc(text: str) -> Iterator[str]:
    """The clusters of `text`, one at a time."""
    yield from segment(text)


def tcc_pos(text: str) -> set[int]:
    """The offsets at which a cluster ends."""
    return set(_cutter.boundaries(text)) if isinstance(text, str) else set()
