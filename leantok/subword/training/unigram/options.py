"""The rarer settings of `train_unigram`, under sentencepiece's names."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import NamedTuple

from leantok.subword.models.pieces import BYTE, CONTROL, UNKNOWN, USER_DEFINED, Piece
from leantok.subword.training.arguments import checked_tokens

_RANGES = {"seed_sentencepiece_size": (1, 2**31), "shrinking_factor": (0.5, 0.95), "num_sub_iterations": (1, 10)}
_ROLES = {"unk": UNKNOWN, "bos": CONTROL, "eos": CONTROL, "pad": CONTROL}


class UnigramOptions(NamedTuple):
    """sentencepiece's flags of these names, with its defaults but for `hard_vocab_limit`."""

    unk_id: int = 0
    bos_id: int = 1
    eos_id: int = 2
    pad_id: int = -1
    unk_piece: str = "<unk>"
    bos_piece: str = "<s>"
    eos_piece: str = "</s>"
    pad_piece: str = "<pad>"
    control_symbols: Sequence[str] = ()
    user_defined_symbols: Sequence[str] = ()
    required_chars: str = ""
    add_dummy_prefix: bool = True
    remove_extra_whitespaces: bool = True
    split_by_unicode_script: bool = True
    split_by_number: bool = True
    split_digits: bool = False
    seed_sentencepiece_size: int = 1_000_000
    shrinking_factor: float = 0.75
    num_sub_iterations: int = 2
    hard_vocab_limit: bool = False


def check_options(options: UnigramOptions) -> None:
    if not isinstance(options, UnigramOptions):
        raise TypeError(f"options must be a UnigramOptions, not {type(options).__name__}")
    for name, (least, most) in _RANGES.items():
        if not least <= getattr(options, name) <= most:
            raise ValueError(f"{name} must be from {least} to {most:,}, not {getattr(options, name)}")


def reserved_pieces(
    options: UnigramOptions, specials: Sequence[str], byte_fallback: bool, vocab_size: int
) -> dict[int, Piece]:
    """The pieces that are not learned, by ID. Those that have no ID of their own take the first that are free."""
    by_id = _numbered_pieces(options, vocab_size)
    numbered = {piece.spelling: number for number, piece in by_id.items()}
    controls = checked_tokens(options.control_symbols, "control_symbols")
    symbols = [(spelling, CONTROL) for spelling in dict.fromkeys([*controls, *specials])]
    symbols += [(text, USER_DEFINED) for text in checked_tokens(options.user_defined_symbols, "user_defined_symbols")]
    symbols += [(f"<0x{byte:02X}>", BYTE) for byte in range(256 * byte_fallback)]
    checked_tokens(spelling for spelling, _ in symbols)
    free = (number for number in range(len(by_id) + len(symbols)) if number not in by_id)
    for spelling, role in symbols:
        if spelling != options.unk_piece:
            by_id[numbered[spelling] if spelling in numbered else next(free)] = Piece(spelling, 0.0, role)
        elif role != CONTROL:
            raise ValueError(f"{spelling!r} is the unknown piece, and cannot be another too")
    return by_id


def _numbered_pieces(options: UnigramOptions, vocab_size: int) -> dict[int, Piece]:
    if options.unk_id < 0:
        raise ValueError(f"unk_id is {options.unk_id}, but a Unigram model needs an unknown piece")
    by_id: dict[int, Piece] = {}
    for name, role in _ROLES.items():
        number = operator.index(getattr(options, f"{name}_id"))
        if number in by_id or number >= vocab_size:
            cause = f"that of {by_id[number].spelling!r}" if number in by_id else "not below vocab_size"
            raise ValueError(f"{name}_id is {number}, which is {cause}")
        if number >= 0:
            by_id[number] = Piece(getattr(options, f"{name}_piece"), 0.0, role)
    checked_tokens(piece.spelling for piece in by_id.values())
    return by_id
