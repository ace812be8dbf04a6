"""A trainer's list of merges, as a vocabulary of its own or as an extension of another."""

from __future__ import annotations

from array import array

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from leantok.bpe.vocabulary import Vocabulary

MAX_RECIPE = 1 << 26  # IDs


def check_merges(merges: Sequence[int], first_id: int) -> None:
    """`merges` has the left and the right ID of each new token, and they are numbered from `first_id`."""
    if len(merges) % 2:
        raise ValueError(f"merges has a left and a right ID for each token, so its length cannot be {len(merges)}")
    for i, part in enumerate(merges):
        if part >= first_id + i // 2:
            raise ValueError(f"merge {i // 2} uses the ID {part}, which no earlier merge makes")


def compile_merges(merges: Sequence[int], first_id: int = 256, base: Vocabulary | None = None) -> Vocabulary:
    from leantok.bpe.compiler import compile_vocabulary
    from leantok.bpe.token_table import TokenTable
    from leantok.bpe.vocabulary import TokenKind, Vocabulary

    table, listed = TokenTable(), array("I")
    if base is None:
        tokens, kinds = [bytes([byte]) for byte in range(256)], bytes([TokenKind.TEXT]) * 256
    else:
        tokens = [base.token(number) or b"" for number in range(first_id)]
        kinds = bytes(base.sections["token_kinds"]).ljust(first_id, b"\0")
        for left, right, product in base.merges():
            for part in left, right:
                found = base.find(part, TokenKind.TEXT)  # None for a missing byte, which is numbered after the tokens
                listed.append(first_id + len(merges) // 2 + int.from_bytes(part[:1], "big") if found is None else found)
            listed.append(product)
    for number, (token, kind) in enumerate(zip(tokens, kinds, strict=True)):
        table.add(token, kind, number)
    for number, (left_id, right_id) in enumerate(zip(merges[::2], merges[1::2], strict=True), first_id):
        listed.extend((left_id, right_id, number))
        tokens.append(tokens[left_id] + tokens[right_id])
        table.add(tokens[number], TokenKind.TEXT, number)
    del tokens
    table.seal(unique=False)
    return Vocabulary(compile_vocabulary(table, listed, False, *(base.missing_byte if base else ())))


def expand(merges: Sequence[int], first_id: int) -> dict[int, list[int]]:
    """For each new ID, the IDs under `first_id` that it is made of."""
    check_merges(merges, first_id)
    recipe: dict[int, list[int]] = {}
    size = 0
    for number, (left, right) in enumerate(zip(merges[::2], merges[1::2], strict=True), first_id):
        recipe[number] = recipe.get(left, [left]) + recipe.get(right, [right])
        size += len(recipe[number])
        if size > MAX_RECIPE:
            raise ValueError(f"the new tokens are made of more than {MAX_RECIPE:,} old ones in all")
    return recipe
