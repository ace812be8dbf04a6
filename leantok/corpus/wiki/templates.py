"""A table of templates, and the text that a call of one stands for.

A pattern is text with fields. `{1}` and `{name}` are arguments, `{label|1}` is the first of them that is not blank,
`{last}` is the last positional argument and `{all}` all of them. `[...]` is left out if one of its own fields is
blank, and `{?1}` is a field that is only tested. A backslash makes the next character plain.
"""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Mapping

from leantok.corpus.wiki.inline_templates import INLINE_TEMPLATES, Arguments, Meaning

MAX_PATTERN = 200  # characters
_PATTERN_PART = re.compile(r"\\.|\{[^{}]+\}|.", re.DOTALL)
_PREFIXES = ("subst", "safesubst", "template", "模板", "テンプレート", "틀", "แม่แบบ")

UserTemplates = Mapping[str, str] | str | os.PathLike[str]


class Templates:
    """The built-in table, under a user's: a mapping from names to patterns, or a JSON file of one."""

    def __init__(self, added: UserTemplates | None = None) -> None:
        self._meanings: dict[str, Meaning] = dict(INLINE_TEMPLATES)
        if added is None or isinstance(added, Mapping):
            self._add(added or {})
            return
        try:
            with open(added, "rb") as file:
                self._add(json.load(file))
        except (ValueError, RecursionError) as error:
            raise ValueError(f"{os.fspath(added)}: {error}") from None

    def _add(self, patterns: object) -> None:
        if not isinstance(patterns, Mapping):
            raise ValueError('expected names with their patterns, such as {"nowrap": "{1}"}')
        for name, pattern in patterns.items():
            if not isinstance(pattern, str) or len(pattern) > MAX_PATTERN:
                raise ValueError(f"the template {name!r} needs a pattern of up to {MAX_PATTERN} characters")
            if not _is_balanced(pattern):
                raise ValueError(f"the pattern of the template {name!r} has an unpaired bracket: {pattern!r}")
            self._meanings[_canonical(name)] = pattern

    def expand(self, call: str) -> str:
        """The text of `{{call}}`, in which nothing is nested. It is empty for a template that the table lacks."""
        name, bar, rest = call.partition("|")
        head, colon, tail = name.partition(":")
        if colon and _canonical(head) in _PREFIXES:
            name = tail
        elif colon:  # a parser function, whose first argument follows the colon
            name, bar, rest = head, "|", tail + bar + rest
        name = _canonical(name)
        meaning = self._meanings.get(name, self._meanings.get(name[: name.find("-") + 1]))
        if not meaning:
            return ""
        arguments = _arguments(rest.split("|") if bar else [])
        return meaning(arguments) if callable(meaning) else _fill(iter(_PATTERN_PART.findall(meaning)), arguments)[0]


def _canonical(name: str) -> str:
    return " ".join(name.replace("_", " ").lower().split())


def _is_balanced(pattern: str) -> bool:
    depth = 0
    for part in _PATTERN_PART.findall(pattern):
        depth += (part == "[") - (part == "]")
        if depth < 0 or part in ("{", "}"):
            return False
    return depth == 0


def _arguments(parts: list[str]) -> Arguments:
    arguments, positional = {}, []
    for part in parts:
        name, equals, value = part.partition("=")
        if equals:
            arguments[name.strip()] = value.strip()
        else:
            positional.append(part)
            arguments[str(len(positional))] = part
    last = positional[-1] if positional else arguments.get("2", arguments.get("1", ""))
    return arguments | {"all": "".join(positional), "last": last}


def _fill(parts: Iterator[str], arguments: Arguments) -> tuple[str, bool]:
    """The text of `parts` up to the end of their group, and whether each field among them had a value."""
    pieces, complete = [], True
    for part in parts:
        if part == "]":
            break
        if part == "[":
            text, keep = _fill(parts, arguments)
            pieces.append(text if keep else "")
        elif part.startswith("{"):
            values = (arguments.get(name, "") for name in part[1:-1].removeprefix("?").split("|"))
            value = next(filter(str.strip, values), "")
            complete = complete and bool(value)
            pieces.append("" if part[1] == "?" else value)
        else:
            pieces.append(part[-1])
    return "".join(pieces), complete
