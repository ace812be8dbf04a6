"""The chat format, as strings and as a Jinja template."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

THINK_OPEN = "<think>"
THINK_CLOSE = "</think>"
IM_START = "<|im_start|>"
IM_END = "<|im_end|>"
CONTROL_TOKENS = {"think_open": THINK_OPEN, "think_close": THINK_CLOSE, "im_start": IM_START, "im_end": IM_END}
END_OF_TEXT = "<|endoftext|>"  # ends a base model's documents

MODES = ("thinking", "non_thinking", "max_thinking")
DEFAULT_MODE = "non_thinking"
DEFAULT_SYSTEM = "You are a helpful assistant."
ROLES = ("system", "user", "assistant")


class Piece(NamedTuple):
    """A control token, or all the text between two of them on one side of the loss mask."""

    text: str
    is_control: bool = False
    is_target: bool = False


def render_prompt(system: str | None, user: str, mode: str) -> str:
    """The text that the model reads before it answers."""
    return _join(conversation_pieces([{"role": "system", "content": system}, {"role": "user", "content": user}], mode))


def render_target(thinking: str | None, assistant: str, mode: str) -> str:
    """The text that the model learns to write. `non_thinking` leaves `thinking` out."""
    check_mode(mode)
    return _join(_target(_text(thinking, "thinking", optional=True), _text(assistant, "assistant"), mode))


def check_mode(mode: str) -> None:
    """Refuse a mode that the format does not have."""
    if mode not in MODES:
        raise ValueError(f"unknown mode {mode!r}; use one of {', '.join(MODES)}")


def conversation_pieces(messages: Iterable[Mapping[str, Any]], mode: str) -> list[Piece]:
    """Lay a conversation out. One that ends with the user gets the opening of the answer too."""
    check_mode(mode)
    system, turns = _read_messages(messages)
    opening, closing = Piece(IM_START, is_control=True), Piece(IM_END, is_control=True)
    header = [Piece("\n"), opening, Piece("assistant\n")]

    pieces = [opening, Piece(f"system\n{system.strip() or DEFAULT_SYSTEM}\n[MODE: {mode}]"), closing]
    for role, content, thinking in turns:
        if role == "user":
            pieces += [Piece("\n"), opening, Piece(f"user\n{content}"), closing]
        else:
            pieces += header + _target(thinking, content, mode)
    return pieces + header if turns[-1][0] == "user" else pieces


def _target(thinking: str, assistant: str, mode: str) -> list[Piece]:
    if mode == "non_thinking":
        parts = [(assistant, False), (IM_END, True)]
    else:
        parts = [(THINK_OPEN, True), (f"\n{thinking}\n", False), (THINK_CLOSE, True)]
        parts += [(f"\n{assistant}", False), (IM_END, True)]
    return [Piece(text, is_control, is_target=True) for text, is_control in parts]


def _read_messages(messages: Iterable[Mapping[str, Any]]) -> tuple[str, list[tuple[str, str, str]]]:
    """The system text, and the role, content and thinking of each later message."""
    if isinstance(messages, str | Mapping) or not isinstance(messages, Iterable):
        raise TypeError(f"messages must be a list of objects with a role and a content, not {type(messages).__name__}")
    system, turns = "", []
    for number, message in enumerate(messages, 1):
        if not isinstance(message, Mapping):
            raise TypeError(f"message {number} must have a role and a content, but is {type(message).__name__}")
        role = message.get("role")
        if role not in ROLES:
            raise ValueError(f"message {number} has the role {role!r}; use one of {', '.join(ROLES)}")
        if message.get("tool_calls"):
            raise ValueError(f"message {number} has tool_calls, which this format has no place for")
        content = _text(message.get("content"), f"the {role} text", optional=role == "system")
        if role != "system":
            thinking = message.get("thinking") or message.get("reasoning_content")  # the second is Qwen's name
            turns.append((role, content, _text(thinking, "thinking", optional=True)))
        elif number == 1:
            system = content
        else:
            raise ValueError(f"message {number} is a system message; only the first may be")
    if not turns:
        raise ValueError("the conversation has no user or assistant message")
    return system, turns


def _text(value: object, name: str, *, optional: bool = False) -> str:
    if isinstance(value, str):
        return value
    if value is None and optional:
        return ""
    raise TypeError(f"{name} is missing" if value is None else f"{name} must be a string, not {type(value).__name__}")


def _join(pieces: list[Piece]) -> str:
    return "".join(piece.text for piece in pieces)


def chat_template(default_mode: str = DEFAULT_MODE) -> str:
    """The same format for transformers' `apply_chat_template`, which then takes `mode=` or `enable_thinking=`."""
    check_mode(default_mode)
    constants = {"modes": list(MODES), "default_mode": default_mode, "default_system": DEFAULT_SYSTEM}
    return "".join(f"{{%- set {name} = {value!r} -%}}\n" for name, value in constants.items()) + _TEMPLATE


def default_mode_of(template: object) -> str | None:
    """The default mode of a template that `chat_template` made, in this version or an earlier one; else None."""
    for mode in MODES:
        header = chat_template(mode).removesuffix(_TEMPLATE)
        if isinstance(template, str) and template.startswith(header) and _is_ours(template.removeprefix(header)):
            return mode
    return None


def _is_ours(body: str) -> bool:
    return body == _TEMPLATE or zlib.crc32(body.encode()) == _FIRST_TEMPLATE_CRC


_FIRST_TEMPLATE_CRC = 0x4CE7372E  # it had no enable_thinking
_TEMPLATE = r"""{%- if enable_thinking is defined and enable_thinking is not none -%}
    {%- if mode is defined -%}
        {%- if (mode == 'non_thinking') != (not enable_thinking) -%}
            {{- raise_exception("the mode '" ~ mode ~ "' contradicts enable_thinking; give one of them") -}}
        {%- endif -%}
    {%- elif not enable_thinking -%}
        {%- set mode = 'non_thinking' -%}
    {%- elif default_mode == 'non_thinking' -%}
        {%- set mode = 'thinking' -%}
    {%- endif -%}
{%- endif -%}
{%- set mode = mode | default(default_mode) -%}
{%- if tools or documents -%}
    {{- raise_exception("this format has no place for tools or documents") -}}
{%- endif -%}
{%- if mode not in modes -%}
    {{- raise_exception("unknown mode '" ~ mode ~ "'; use one of " ~ modes | join(', ')) -}}
{%- endif -%}
{%- set has_system = messages[0].role == 'system' -%}
{%- set system = (messages[0].content or '') | trim if has_system else '' -%}
{{- '<|im_start|>system\n' + (system or default_system) + '\n[MODE: ' + mode + ']<|im_end|>' -}}
{%- for message in (messages[1:] if has_system else messages) -%}
    {%- if message.tool_calls -%}
        {{- raise_exception("this format has no place for tool_calls") -}}
    {%- elif message.role == 'user' -%}
        {{- '\n<|im_start|>user\n' + message.content + '<|im_end|>' -}}
    {%- elif message.role == 'assistant' -%}
        {{- '\n<|im_start|>assistant\n' -}}
        {%- generation -%}
            {%- if mode != 'non_thinking' -%}
                {{- '<think>\n' + (message.thinking or message.reasoning_content or '') + '\n</think>\n' -}}
            {%- endif -%}
            {{- message.content + '<|im_end|>' -}}
        {%- endgeneration -%}
    {%- else -%}
        {{- raise_exception("the role '" ~ message.role ~ "' is not allowed here; use user or assistant") -}}
    {%- endif -%}
{%- endfor -%}
{%- if add_generation_prompt -%}
    {{- '\n<|im_start|>assistant\n' -}}
{%- endif -%}
"""
