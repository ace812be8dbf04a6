"""A record of chat data, in any of the usual forms, as a list of messages."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

Message = dict[str, Any]
Record = dict[str, Any]

_ROLES = {"human": "user", "gpt": "assistant", "chatgpt": "assistant", "bot": "assistant", "model": "assistant"}


def read_conversation(record: Record) -> tuple[list[Message], str]:
    """The messages of a record, and its mode."""
    # Tables written as JSON give every record every column, with null for those that it lacks.
    given = {field: value for field, value in record.items() if value is not None}
    form = next((field for field in _FORMS if field in given), None)
    if form is None:
        found = ", ".join(f'"{field[:40]}"' for field in list(given)[:10]) or "no field"
        forms = '"messages", "conversations", "instruction" and "output", or "user" and "assistant"'
        raise ValueError(f"a record needs {forms}; this one has {found}")
    if form == "messages" and (mixed := [field for field in ("user", "thinking", "assistant") if field in given]):
        raise ValueError(f'the record has both "messages" and "{mixed[0]}"; use one form')
    messages = _FORMS[form](given)
    if "system" in given and not (given["system"] == "" and messages and messages[0].get("role") == "system"):
        messages = [{"role": "system", "content": given["system"]}, *messages]
    thinks = any(message.get("thinking") for message in messages)
    messages = [message | {"content": _text_of(message.get("content"))} for message in messages]
    return messages, given.get("mode", "thinking" if thinks else "non_thinking")


def _flat(record: Record) -> list[Message]:
    return [
        {"role": "user", "content": record.get("user")},
        {"role": "assistant", "content": record.get("assistant"), "thinking": record.get("thinking")},
    ]


def _sharegpt(record: Record) -> list[Message]:
    if record.get("tools") not in (None, "", "[]", []):
        raise ValueError('the record has "tools", which this format has no place for')
    messages = []
    for turn in _objects(record, "conversations"):
        speaker = turn.get("from", turn.get("role"))
        role = _ROLES.get(speaker.lower(), speaker.lower()) if isinstance(speaker, str) else speaker
        messages.append(turn | {"role": role, "content": turn.get("value", turn.get("content"))})
    return messages


def _alpaca(record: Record) -> list[Message]:
    """The input follows the instruction after a blank line. `history` has the earlier questions and answers."""
    history = record.get("history") or []
    if not isinstance(history, list) or not all(isinstance(pair, list) and len(pair) == 2 for pair in history):
        raise ValueError('"history" must be a list of pairs of a question and its answer')
    if "output" not in record:
        raise ValueError('a record with "instruction" needs "output"')
    parts = [record["instruction"], record.get("input", "")]
    if not all(isinstance(part, str) for part in parts):
        raise ValueError('"instruction" and "input" must be strings')
    earlier = [_flat({"user": user, "assistant": assistant}) for user, assistant in history]
    last = _flat(record | {"user": "\n\n".join(filter(None, parts)), "assistant": record["output"]})
    return [message for pair in (*earlier, last) for message in pair]


def _objects(record: Record, field: str) -> list[Message]:
    if not isinstance(record[field], list):
        raise ValueError(f'"{field}" must be a list of objects with a role and a content')
    for number, message in enumerate(record[field], 1):
        if not isinstance(message, dict):
            raise ValueError(f"message {number} must have a role and a content, but is {type(message).__name__}")
    return record[field]


def _text_of(content: Any) -> Any:
    """A list of parts as their text, end to end. Any other content is left for the encoder to judge."""
    if not isinstance(content, list):
        return content
    texts = []
    for part in content:
        match part:
            case str(text) | {"type": "text" | "input_text" | "output_text", "text": str(text)}:
                texts.append(text)
            case {"type": str(kind)} if kind != "text":
                raise ValueError(f"a message has a part of the type {kind[:40]!r}; only text can be learned")
            case _:
                raise ValueError('a part of a message must look like {"type": "text", "text": "..."}')
    return "".join(texts)


# Each form, by the field that shows it. Where a record has two, the first counts.
_FORMS: dict[str, Callable[[Record], list[Message]]] = {
    "messages": lambda record: _objects(record, "messages"),
    "user": _flat,
    "assistant": _flat,
    "conversations": _sharegpt,
    "instruction": _alpaca,
}
