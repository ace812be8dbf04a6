"""Tokens with a score and a role each, as SentencePiece lists them."""

from __future__ import annotations

from array import array
from collections import namedtuple
from math import isfinite

from leantok.subword.vocab.token_table import TokenTable
from leantok.subword.vocab.vocabulary import TokenKind

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator

    from leantok.subword.vocab.vocabulary import Vocabulary

NORMAL, UNKNOWN, CONTROL, USER_DEFINED, UNUSED, BYTE = ROLES = range(1, 7)

Piece = namedtuple("Piece", "spelling score role", defaults=(NORMAL,))


def tabulate_pieces(pieces: Iterable[Piece], alphabet: str) -> tuple[TokenTable, dict[str, bytearray]]:
    """A sealed table of pieces that come in the order of their IDs, and the sections of their scores and roles."""
    table, scores, roles = TokenTable(alphabet), array("d"), bytearray()

    def numbered() -> Iterator[tuple[str, int]]:
        for number, (spelling, score, role) in enumerate(pieces):
            if not isfinite(score) or role not in ROLES:
                raise ValueError(f"the piece {spelling!r} has the score {score!r} and the role {role!r}")
            scores.append(score)
            roles.append(role)
            yield spelling, number

    table.add_spellings(numbered())
    table.seal("last")  # as in tokenizers
    return table, {"piece_scores": bytearray(scores), "piece_roles": roles}


def read_pieces(vocabulary: Vocabulary) -> Iterator[Piece]:
    if "piece_scores" not in vocabulary.sections or "piece_roles" not in vocabulary.sections:
        raise ValueError("this tokenizer's tokens have no scores")
    scores, roles = vocabulary.view("piece_scores"), vocabulary.view("piece_roles")
    has_gaps = TokenKind.ABSENT in vocabulary.view("token_kinds")
    if has_gaps or len(roles) != len(vocabulary) or len(scores) != len(roles) * array("d").itemsize:
        raise ValueError("the tokenizer's file is damaged: it does not have a score for each token")
    return map(Piece, map(vocabulary.spell, range(len(roles))), scores.cast("d"), roles)
