"""Conversations into IDs and a loss mask, with users' text kept as text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import Any

from leantok.chat.control import control_ids
from leantok.chat.format import CONTROL_TOKENS, DEFAULT_MODE, IM_END, IM_START, Piece, conversation_pieces
from leantok.chat.views import view_of


def encode_example(
    tokenizer: Any, system: str | None, user: str, thinking: str | None, assistant: str, mode: str
) -> tuple[list[int], list[int]]:
    """The IDs of one prompt and its target, and a mask that is 1 over the target."""
    messages: list[dict[str, Any]] = [
        {"role": "system", "content": system},
        {"role": "user", "content": user},
        {"role": "assistant", "content": assistant, "thinking": thinking},
    ]
    return encode_messages(tokenizer, messages, mode)


def encode_messages(
    tokenizer: Any, messages: Iterable[Mapping[str, Any]], mode: str = DEFAULT_MODE
) -> tuple[list[int], list[int]]:
    """The IDs of a conversation, and a mask that is 1 over each answer, its `<|im_end|>` included.

    A message has a `role` and a `content`; the assistant's may have `thinking` or `reasoning_content`. If the user
    speaks last, the IDs end with the opening of the answer, ready for generation. No special token ever comes from a
    message's text.
    """
    return ChatEncoder(tokenizer).encode(messages, mode)


class ChatEncoder:
    """Encodes conversations with one prepared tokenizer."""

    def __init__(self, tokenizer: Any) -> None:
        self._view = view_of(tokenizer)
        self._control = control_ids(self._view)
        special = self._view.special_tokens() | self._control
        # A vocabulary without some character answers it with the unknown token, which nobody injected.
        unknown = self._view.setting("unk_token")
        self._unknown_id = special.get(unknown)
        # Nor is a single character an injection, though some models pad with one.
        self._spellings = {token_id: token for token, token_id in special.items() if len(token) > 1}

    def encode(self, messages: Iterable[Mapping[str, Any]], mode: str) -> tuple[list[int], list[int]]:
        """See `encode_messages`."""
        pieces = conversation_pieces(messages, mode)
        ids: list[int] = []
        mask: list[int] = []
        for index, piece in enumerate(pieces):
            new = [self._control[piece.text]] if piece.is_control else self._encode_text(pieces, index)
            ids += new
            mask += [int(piece.is_target)] * len(new)
        return ids, mask

    def _encode_text(self, pieces: list[Piece], index: int) -> list[int]:
        before, text = pieces[index - 1], pieces[index].text
        after = pieces[index + 1].text if index + 1 < len(pieces) and pieces[index + 1].is_control else ""
        if before.is_control:
            return self._between(before.text, text, after)
        # An answer follows its header directly. It is read there, where no prefix space is added to it, unless a
        # token would span the two: the prompt must have the IDs that it has when the model generates.
        header = self._between(IM_START, before.text, "")
        joined = self._between(IM_START, before.text + text, IM_END)
        return joined[len(header) :] if joined[: len(header)] == header else self._between(IM_START, text, IM_END)

    def _between(self, before: str, text: str, after: str) -> list[int]:
        """The IDs of `text` between two control tokens, which may strip spaces from it or keep a prefix space off."""
        ids = self._encode_in_place(before, text, after)
        injected = self._injected(text, ids)
        if not injected:
            return ids

        plain = self._view.encode(text, allow_special=False)
        reads_the_same_alone = self._view.encode("a", allow_special=False) == self._encode_in_place(before, "a", "")
        if reads_the_same_alone and not self._injected(text, plain):
            return plain

        # Some added tokens are matched even with special tokens off. Cut after the first character of each.
        inside = "|".join(f"(?<={re.escape(token[0])})(?={re.escape(token[1:])})" for token in injected)
        ids = [token_id for part in re.split(inside, text) for token_id in self._encode_in_place(before, part, "")]
        if remaining := self._injected(text, ids):
            raise ValueError(f"this tokenizer makes the special token {remaining[0]} from plain text")
        return ids

    def _encode_in_place(self, before: str, text: str, after: str) -> list[int]:
        ids = self._view.encode(before + text + after, allow_special=True)
        if ids[0] != self._control[before] or (after and ids[-1] != self._control[after]):
            raise ValueError(
                f"the tokenizer does not keep {' '.join(CONTROL_TOKENS.values())} whole; "
                "call leantok.chat.prepare_tokenizer on it first"
            )
        return ids[1:-1] if after else ids[1:]

    def _injected(self, text: str, ids: list[int]) -> list[str]:
        """The special tokens among `ids`."""
        found = sorted(self._spellings.keys() & set(ids))
        return [self._spellings[i] for i in found if i != self._unknown_id or self._spellings[i] in text]
