"""A trainer's list of merges, as a vocabulary of its own or as an extension of another."""

from __future__ import annotations

from array import array

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from leantok.bpe.vocabulary import Vocabulary


def check_merges(merges: Sequence[int], first_id: int) -> None:
    """`merges` has the left and the right ID of each new token, and they are numbered from `first_id`."""
    if len(merges) % 2:
        raise ValueError(f"merges has a left and a right ID for each token, so its length cannot be {len(merges)}")
    for i, part in enumerate(merges):
        if part >= first_id + i // 2:
            raise ValueError(f"merge {i // 2} uses the ID {part}, which no earlier merge makes")


def compile_merges(merges: Sequence[int], first_id: int = 256, base: Vocabulary | None = None) -> Vocabulary:
    from leantok.bpe.compiler import MAX_TOKEN_BYTES, compile_vocabulary
    from leantok.bpe.vocabulary import TokenKind, Vocabulary

    if base is None:
        tokens, kinds, listed = [bytes([byte]) for byte in range(256)], bytearray([TokenKind.TEXT]) * 256, array("I")
    else:
        tokens = [base.token(number) or b"" for number in range(first_id)]
        kinds = bytearray(base.sections["token_kinds"]).ljust(first_id, b"\0")
        listed = array("I")
        for left, right, product in base.merges():
            for part in left, right:
                number = base.find(part, TokenKind.TEXT)
                listed.append(first_id + len(merges) // 2 + part[0] if number is None else number)  # a missing byte
            listed.append(product)
    size = 0
    for left_id, right_id in zip(merges[::2], merges[1::2], strict=True):
        size += len(tokens[left_id]) + len(tokens[right_id])
        if size > MAX_TOKEN_BYTES:
            raise ValueError(f"a vocabulary's tokens may have at most {MAX_TOKEN_BYTES:,} bytes in all")
        listed.extend((left_id, right_id, len(tokens)))
        tokens.append(tokens[left_id] + tokens[right_id])
        kinds.append(TokenKind.TEXT)
    return Vocabulary(compile_vocabulary(tokens, kinds, listed, False, *(base.missing_byte if base else ())))


def expand(merges: Sequence[int], first_id: int) -> dict[int, list[int]]:
    """For each new ID, the IDs under `first_id` that it is made of."""
    check_merges(merges, first_id)
    recipe: dict[int, list[int]] = {}
    for number, (left, right) in enumerate(zip(merges[::2], merges[1::2], strict=True), first_id):
        recipe[number] = recipe.get(left, [left]) + recipe.get(right, [right])
    return recipe
