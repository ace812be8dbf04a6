from collections.abc import Iterable, Sequence

from _typeshed import ReadableBuffer

from leantok.subword.vocab.token_table import TokenTable

def number_merges(table: TokenTable, merges: Iterable[str | Sequence[str]]) -> bytearray: ...
def compile_tables(
    table: TokenTable, merges: ReadableBuffer | None, missing: int = ..., unknown: int = ..., byte_fallback: bool = ...
) -> dict[str, bytearray]: ...
