"""A tokenizer's added tokens, which lie over its model's."""

from __future__ import annotations

from leantok.subword.steps.description import MAX_ADDED_TOKEN, MAX_ID

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable

    from leantok.subword.steps.description import AddedToken


class Overlay:
    """One thread at a time may add tokens. Any may read meanwhile: each table changes in one step."""

    def __init__(self, model_size: int) -> None:
        self.by_content: dict[str, AddedToken] = {}
        self.contents: dict[int, str] = {}  # by ID
        self.size = model_size  # one more than the highest ID of either

    def tokens(self) -> tuple[AddedToken, ...]:
        return tuple(self.by_content.copy().values())

    def add(self, tokens: Iterable[AddedToken], find: Callable[[str], int | None]) -> bool:
        """Add them all or none, and say whether that changed anything.

        One whose ID is -1 gets the ID that it has here, or that `find` gives, or the next.
        """
        new: dict[str, AddedToken] = {}
        size = self.size
        for token in tokens:
            _check_content(token.content)
            if token.id == -1:
                earlier = new.get(token.content) or self.by_content.get(token.content)
                number = earlier.id if earlier else find(token.content)
                token = token._replace(id=size if number is None else number)
            if not 0 <= token.id <= MAX_ID:
                raise ValueError(f"the token {token.content!r} has the ID {token.id}; IDs go from 0 to {MAX_ID:,}")
            new[token.content] = token
            size = max(size, token.id + 1)
        changed = any(self.by_content.get(content) != token for content, token in new.items())
        self.size = size
        self.by_content.update(new)
        self.contents.update({token.id: token.content for token in new.values()})
        return changed


def _check_content(content: object) -> None:
    if not isinstance(content, str):
        raise TypeError(f"a token must be a str, not {type(content).__name__}: {content!r}")
    if not 0 < len(content) <= MAX_ADDED_TOKEN:
        raise ValueError(f"an added token has 1 to {MAX_ADDED_TOKEN:,} characters, not {len(content):,}")
    content.encode()  # a lone surrogate raises a ValueError that names it
