from collections.abc import Iterable, Iterator

from leantok.words.dictionary import Dictionary
from leantok.words.entries import Entry
from leantok.words.trie import Trie

def pack_entries(entries: Iterable[Entry]) -> dict[str, bytes]: ...
def unpack_entries(dictionary: Dictionary) -> Iterator[Entry]: ...

class Packer:
    def __new__(cls, trie: Trie, pages: bytes, labels: bytes) -> Packer: ...
