from _typeshed import ReadableBuffer

from leantok.bpe.token_table import TokenTable

def compile_vocabulary(
    table: TokenTable, merges: ReadableBuffer | None, by_character: bool = ..., missing: int = ..., unknown: int = ...
) -> dict[str, bytearray]: ...
