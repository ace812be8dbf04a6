"""What a bare vocabulary leaves unsaid, from the files that transformers keeps beside it."""

from __future__ import annotations

import json
import os
from codecs import BOM_UTF8
from functools import partial

from leantok.subword.formats.json_files import read_beside, read_settings
from leantok.subword.steps.description import AddedToken

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Mapping, Sequence
    from typing import Any

    from leantok.subword.vocab.vocabulary import Vocabulary

    Json = dict[str, Any]

MAX_FILE = 1 << 29  # bytes
MAX_LINE = 1 << 16  # bytes
_ROLES = ("bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token")
_FLAGS = ("special", "normalized", "lstrip", "rstrip", "single_word")


def check_size(path: str) -> None:
    if (size := os.path.getsize(path)) > MAX_FILE:
        raise ValueError(f"{os.path.basename(path)} has {size:,} bytes; the limit is {MAX_FILE:,}")


def read_lines(path: str) -> Iterator[str]:
    """Without their ends. Only a line feed ends one: tokens may hold Unicode's other line breaks."""
    check_size(path)
    with open(path, "rb") as file:
        for number, line in enumerate(iter(partial(file.readline, MAX_LINE + 1), b""), 1):
            if len(line) > MAX_LINE:
                raise ValueError(f"line {number} of {os.path.basename(path)} has more than {MAX_LINE:,} bytes")
            try:
                yield (line.removeprefix(BOM_UTF8) if number == 1 else line).rstrip(b" \t\r\n").decode()
            except UnicodeDecodeError:
                raise ValueError(f"line {number} of {os.path.basename(path)} is not UTF-8: {line[:40]!r}") from None


class SideFiles:
    """`settings` is empty where a folder has none, and `family` is None where nothing names the tokenizer's class."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self.settings = read_settings(folder)
        if "added_tokens_decoder" not in self.settings:  # which replaced the two older files
            self.settings |= read_beside(folder, "special_tokens_map.json")
        self.class_name: str | None = self.settings.get("tokenizer_class")
        if not self.class_name:
            model = read_beside(folder, "config.json")
            self.class_name = model.get("tokenizer_class") or model.get("model_type")

    @property
    def family(self) -> str | None:
        """Such as "bert", for the class BertTokenizerFast or the model type "bert"."""
        return self.class_name.removesuffix("Fast").removesuffix("Tokenizer").lower() if self.class_name else None

    def spelling(self, role: str) -> str:
        return spelling_of(self.settings[role])

    def flag(self, name: str, default: bool | None) -> bool | None:
        value = self.settings.get(name)
        if not isinstance(value, bool | None):
            raise ValueError(f"the setting {name} is {value!r:.40}, not true or false")
        return default if value is None else value

    def frame(self, ids: Mapping[str, int]) -> Json:
        """The two tokens of BERT's or RoBERTa's post-processor, in its JSON form."""
        spellings = {role: self.spelling(f"{role}_token") for role in ("cls", "sep")}
        return {role: [spelling, ids[spelling]] for role, spelling in spellings.items()}

    def as_json(self) -> str:
        """The settings, with each role's token as a string: its flags are among the added tokens."""
        return json.dumps(self.settings | {role: self.spelling(role) for role in _ROLES if self.settings.get(role)})

    def added_tokens(self, vocabulary: Vocabulary) -> list[AddedToken]:
        """Those that the files number, and then the other special tokens that the settings name."""
        listed = self.settings.get("added_tokens_decoder")
        if listed is None:
            older = read_beside(self._folder, "added_tokens.json")
            tokens = [AddedToken(content, number, False, True) for content, number in older.items()]
        else:
            tokens = [_token(entry)._replace(id=int(number)) for number, entry in listed.items()]
        by_content = {token.content: token for token in tokens}
        size = max([len(vocabulary), *(token.id + 1 for token in tokens)])
        for named in map(_token, self._named_tokens()):
            known = by_content.get(named.content)
            number = known.id if known else vocabulary.find_spelling(named.content)
            token = known if known and listed else named._replace(id=size if number is None else number)
            by_content[token.content] = token._replace(special=True)
            size = max(size, token.id + 1)
        for token in by_content.values():
            if type(token.id) is not int or vocabulary.spell(token.id) not in (None, token.content):
                raise ValueError(f"the added token {token.content!r} cannot have the ID {token.id!r}")
        return list(by_content.values())

    def special_spellings(self) -> set[str]:
        listed = map(_token, (self.settings.get("added_tokens_decoder") or {}).values())
        return {*map(spelling_of, self._named_tokens()), *(token.content for token in listed if token.special)}

    def _named_tokens(self) -> Iterator[str | Json]:
        yield from filter(None, map(self.settings.get, _ROLES))
        for key in "additional_special_tokens", "extra_special_tokens":
            others = self.settings.get(key) or ()
            yield from others.values() if isinstance(others, dict) else others


def spelling_of(entry: str | Json) -> str:
    return _token(entry).content


def _token(entry: str | Json) -> AddedToken:
    if isinstance(entry, str):
        return AddedToken(entry)
    if not isinstance(entry["content"], str):
        raise TypeError("an added token's content is not a string")
    return AddedToken(entry["content"], **{flag: bool(entry.get(flag)) for flag in _FLAGS})


def framing_entry(before: Sequence[str], after: Sequence[str], ids: Mapping[str, int]) -> Json:
    """The JSON of the post-processor that puts these tokens round each text."""

    def framed(text: str, type_id: int) -> list[Json]:
        first, last = ([{"SpecialToken": {"id": t, "type_id": type_id}} for t in tokens] for tokens in (before, after))
        return [*first, {"Sequence": {"id": text, "type_id": type_id}}, *last]

    return {
        "type": "TemplateProcessing",
        "single": framed("A", 0),
        "pair": framed("A", 0) + framed("B", 1),
        "special_tokens": {token: {"id": token, "ids": [ids[token]], "tokens": [token]} for token in (*before, *after)},
    }
