"""The checks of the arguments that the trainers share."""

from __future__ import annotations

import operator

from leantok.subword.steps.description import MAX_ID

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

MAX_VOCAB_SIZE = MAX_ID + 1


class EmptyCorpusError(ValueError):
    """There is no chunk to train on."""


def checked_tokens(tokens: Iterable[str], name: str = "special_tokens") -> list[str]:
    """`tokens` as a list, in which none is empty or comes twice."""
    if isinstance(tokens, (str, bytes)):
        raise TypeError(f"{name} must be a collection of str; put a single token in a list")
    seen: dict[str, None] = {}
    for token in tokens:
        if not isinstance(token, str):
            raise TypeError(f"a special token must be a str, not {type(token).__name__}")
        if not token or token in seen:
            raise ValueError(f"the special token {token!r} is {'given twice' if token else 'empty'}")
        seen[token] = None
    return list(seen)


def tokens_to_learn(vocab_size: int, given: int, what: str, specials: int) -> int:
    """How many tokens fill the vocabulary, after `given` ones that `what` describes and some special ones."""
    if operator.index(vocab_size) < given + specials:
        what += f" and {specials} special token{'s' * (specials > 1)}" if specials else ""
        raise ValueError(f"vocab_size must be at least {given + specials}, for {what}, not {vocab_size}")
    if vocab_size > MAX_VOCAB_SIZE:
        raise ValueError(f"vocab_size must be at most {MAX_VOCAB_SIZE:,}, not {vocab_size:,}")
    return operator.index(vocab_size) - given - specials


def check_base(base: object, scripts: object) -> None:
    if base is not None:
        from leantok.subword.tokenizer import Tokenizer

        if not isinstance(base, Tokenizer):
            raise TypeError(f"base must be a Tokenizer, not {type(base).__name__}; see Tokenizer.load")
    elif scripts is not None:
        raise ValueError("scripts limits the tokens that are added to a base; give a base too, or leave it out")
