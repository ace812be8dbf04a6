"""A trainer's list of merges, as a vocabulary of its own or as an extension of another."""

from __future__ import annotations

from array import array

from leantok.subword.steps.description import BYTES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from leantok.subword.models.bpe.model import Bpe

MAX_RECIPE = 1 << 26  # IDs


def check_merges(merges: Sequence[int], first_id: int) -> None:
    """`merges` has the left and the right ID of each new token, and they are numbered from `first_id`."""
    if len(merges) % 2:
        raise ValueError(f"merges has a left and a right ID for each token, so its length cannot be {len(merges)}")
    for i, part in enumerate(merges):
        if part >= first_id + i // 2:
            raise ValueError(f"merge {i // 2} uses the ID {part}, which no earlier merge makes")


def compile_merges(
    merges: Sequence[int], first_id: int = 256, base: Bpe | None = None, characters: Sequence[str] = ()
) -> Bpe:
    """`characters` are new tokens of a base that starts from characters. They take the IDs just under `first_id`."""
    from leantok.subword.models.bpe.compiler import compile_tables
    from leantok.subword.models.bpe.model import Bpe
    from leantok.subword.vocab.token_table import TokenTable
    from leantok.subword.vocab.vocabulary import TokenKind, Vocabulary

    table, listed = TokenTable(base.vocabulary.alphabet) if base else TokenTable(), array("I")
    if base is None:
        tokens, kinds = [bytes([byte]) for byte in range(256)], bytes([TokenKind.TEXT]) * 256
    else:
        tokens = [base.vocabulary.token(number) or b"" for number in range(first_id - len(characters))]
        kinds = bytes(base.vocabulary.sections["token_kinds"]).ljust(len(tokens), b"\0")
        tokens += [character.encode() for character in characters]
        kinds += bytes([TokenKind.TEXT]) * len(characters)
        missing_ids = first_id + len(merges) // 2  # a byte that has no token is numbered after those that have
        for left, right, product in base.merges():
            for part in left, right:
                found = base.vocabulary.find(part, TokenKind.TEXT)
                listed.append(missing_ids + int.from_bytes(part[:1], "big") if found is None else found)
            listed.append(product)
        for part_id in merges:
            if part_id < first_id and kinds[part_id] == TokenKind.BYTE:
                raise ValueError(f"a merge of the fallback byte {base.vocabulary.spell(part_id)} is not supported")
    for number, (token, kind) in enumerate(zip(tokens, kinds, strict=True)):
        table.add(token, kind, number)
    for number, (left_id, right_id) in enumerate(zip(merges[::2], merges[1::2], strict=True), first_id):
        tokens.append(tokens[left_id] + tokens[right_id])
        table.add(tokens[number], TokenKind.TEXT, number)
    if table.alphabet == BYTES:
        for number, (left_id, right_id) in enumerate(zip(merges[::2], merges[1::2], strict=True), first_id):
            listed.extend((left_id, right_id, number))
    else:
        listed.extend(_every_merge(tokens, kinds.ljust(len(tokens), bytes([TokenKind.TEXT])), first_id))
    del tokens
    table.seal("first")
    tables = (
        compile_tables(table, listed, *base.missing_byte, base.byte_fallback) if base else compile_tables(table, listed)
    )
    return Bpe(Vocabulary(tables, table.alphabet))


def _every_merge(tokens: list[bytes], kinds: bytes, first_id: int) -> Iterator[int]:
    """Each way to make a new token of two others. That is how SentencePiece merges, so a `.model` can hold it too."""
    from leantok.subword.vocab.vocabulary import TokenKind

    ids = {token: number for number, token in enumerate(tokens) if kinds[number] in (TokenKind.TEXT, TokenKind.WHOLE)}
    for number, token in enumerate(tokens[first_id:], first_id):
        for i in range(len(token) - 1, 0, -1):
            if (left := ids.get(token[:i])) is not None and (right := ids.get(token[i:])) is not None:
                yield from (left, right, number)


def expand(merges: Sequence[int], first_id: int, known: dict[int, list[int]]) -> dict[int, list[int]]:
    """For each new ID, the IDs of the base that it is made of. `known` has those of the tokens that no merge makes."""
    check_merges(merges, first_id)
    recipe = dict(known)
    size = 0
    for number, (left, right) in enumerate(zip(merges[::2], merges[1::2], strict=True), first_id):
        recipe[number] = recipe.get(left, [left]) + recipe.get(right, [right])
        size += len(recipe[number])
        if size > MAX_RECIPE:
            raise ValueError(f"the new tokens are made of more than {MAX_RECIPE:,} old ones in all")
    return recipe
