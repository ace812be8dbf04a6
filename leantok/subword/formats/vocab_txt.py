"""BERT's `vocab.txt`: a WordPiece token on each line, whose number, from 0, is its ID."""

from __future__ import annotations

import os

from leantok.subword.description import Description
from leantok.subword.formats.json_files import shaped_as
from leantok.subword.formats.side_files import SideFiles, read_lines
from leantok.subword.models.wordpiece.definition import PREFIX, from_tokens
from leantok.subword.steps.chain import read_steps
from leantok.subword.steps.description import unsupported

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    Json = dict[str, Any]

# The families of transformers whose tokenizers are BERT's under another name.
_AS_BERT = (
    "bert convbert distilbert dpr dprcontextencoder dprquestionencoder dprreader electra ernie layoutlm lxmert "
    "megatron-bert mobilebert squeezebert"
)
_BERT = {f"{role}_token": f"[{role.upper()}]" for role in ("unk", "sep", "pad", "cls", "mask")}
_MPNET = _BERT | {
    **dict.fromkeys(("bos_token", "cls_token"), "<s>"),
    **dict.fromkeys(("eos_token", "sep_token"), "</s>"),
    "pad_token": "<pad>",
    "mask_token": {"content": "<mask>", "lstrip": True},
}


def read(path: str, pattern: str | None = None) -> Description:
    with shaped_as("tokenizer_config.json"):
        sides = SideFiles(os.path.dirname(path))
        is_mpnet = sides.family == "mpnet"
        _check(sides)
        if not sides.settings:
            sides.settings["do_lower_case"] = not any(map(_has_capital, read_lines(path)))
        sides.settings = (_MPNET if is_mpnet else _BERT) | sides.settings

        model = from_tokens(_numbered(path), unknown=sides.spelling("unk_token"), special=sides.special_spellings())
        if not model.has_unknown:
            raise ValueError(f"no line is the unknown token, {sides.spelling('unk_token')}; a line is one token alone")
        added = sides.added_tokens(model.vocabulary)
        steps, _ = read_steps(_steps(sides, {token.content: token.id for token in added}, is_mpnet))
        return Description(steps, model, added, sides.as_json())


def _check(sides: SideFiles) -> None:
    if sides.family not in (None, "mpnet", *_AS_BERT.split()):
        raise unsupported(f"the vocab.txt of {sides.class_name}, which cuts words in a way of its own,")
    if sides.settings.get("do_basic_tokenize") is False:
        raise unsupported("the setting do_basic_tokenize=false")
    if sides.settings.get("never_split"):
        raise unsupported("the setting never_split")


def _has_capital(token: str) -> bool:
    """A cased vocabulary has capitals as tokens. An uncased one may still have them in markers, such as [CLS]."""
    return len(token) == 1 and "A" <= token <= "Z"


def _numbered(path: str) -> Iterator[tuple[str, int]]:
    """A blank line takes an ID, as it does in transformers, unless only blank lines follow it."""
    count = 0
    for number, token in enumerate(read_lines(path)):
        if token:
            yield from (("", blank) for blank in range(count, number))
            yield token, number
            count = number + 1


def _steps(sides: SideFiles, ids: dict[str, int], is_mpnet: bool) -> Json:
    frame: Json = {"type": "BertProcessing"}
    if is_mpnet:
        frame = {"type": "RobertaProcessing", "trim_offsets": True, "add_prefix_space": False}
    return {
        "normalizer": {
            "type": "BertNormalizer",
            "clean_text": True,
            "handle_chinese_chars": sides.flag("tokenize_chinese_chars", True),
            "strip_accents": sides.flag("strip_accents", None),
            "lowercase": sides.flag("do_lower_case", True),
        },
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": frame | sides.frame(ids),
        "decoder": {"type": "WordPiece", "prefix": PREFIX, "cleanup": True},
    }
