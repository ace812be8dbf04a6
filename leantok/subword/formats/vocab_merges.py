"""GPT-2's pair of files: `vocab.json` has each token's ID, and `merges.txt` two tokens on each line, in order."""

from __future__ import annotations

import os

from leantok.subword.description import Description
from leantok.subword.formats.json_files import read_object, shaped_as
from leantok.subword.formats.side_files import SideFiles, check_size, framing_entry, read_lines, spelling_of
from leantok.subword.models.bpe.definition import read_json
from leantok.subword.models.members import Members
from leantok.subword.steps.chain import read_steps
from leantok.subword.steps.description import BYTES, unsupported
from leantok.subword.steps.splitters.patterns import PATTERNS
from leantok.subword.steps.stages import from_pattern

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Collection, Iterator
    from typing import Any

    Json = dict[str, Any]

_PAIRS = ("vocab.json", "merges.txt"), ("encoder.json", "vocab.bpe")  # how the two names end
_END = "<|endoftext|>"

# For each style, the special tokens that its settings need not name.
_SPECIAL: dict[str, Json] = {
    "gpt2": dict.fromkeys(("bos_token", "eos_token", "unk_token"), _END),
    "qwen": dict.fromkeys(("eos_token", "unk_token", "pad_token"), _END),
    "roberta": {
        **dict.fromkeys(("bos_token", "cls_token"), "<s>"),
        **dict.fromkeys(("eos_token", "sep_token"), "</s>"),
        "unk_token": "<unk>",
        "pad_token": "<pad>",
        "mask_token": {"content": "<mask>", "lstrip": True},
    },
}
# The style of each family of transformers.
_STYLES = {
    **dict.fromkeys(("gpt2", "gpt_neo", "gptj", "opt", "codegen"), "gpt2"),
    **dict.fromkeys(("qwen2", "qwen2_moe", "qwen3", "qwen3_moe"), "qwen"),
    **dict.fromkeys(("roberta", "bart", "longformer", "led", "mvp"), "roberta"),
}


def read(path: str, pattern: str | None = None) -> Description:
    """`path` is either file."""
    vocab_path, merges_path = _both(path)
    check_size(vocab_path)
    ids = read_object(vocab_path)
    if "Ġ" not in ids or "a</w>" in ids:
        raise unsupported("a vocab.json that is not byte-level, or that marks the ends of words with </w>,")
    with shaped_as("vocab.json"):
        model = read_json({"vocab": ids, "merges": Members(list, _merges(merges_path, ids))}, BYTES, ())
    with shaped_as("tokenizer_config.json"):
        sides = SideFiles(os.path.dirname(path))
        style = _style(sides, ids, pattern)
        usual = {role: token for role, token in _SPECIAL[style].items() if sides.family or spelling_of(token) in ids}
        sides.settings = usual | sides.settings
        added = sides.added_tokens(model.vocabulary)
        if sides.family is None and pattern not in (None, "gpt2", PATTERNS["gpt2"]):
            steps = from_pattern(pattern)
        else:
            steps, _ = read_steps(_steps(sides, style, {token.content: token.id for token in added}))
        return Description(steps, model, added, sides.as_json())


def _both(path: str) -> tuple[str, str]:
    """The paths of the vocabulary and the merges. The other file is named as this one is, or else in the usual way."""
    folder, name = os.path.split(path)
    with open(path, "rb") as file:
        is_vocab = name.lower().endswith(".json") or file.read(2) == b'{"'
    endings = [pair if is_vocab else pair[::-1] for pair in _PAIRS]
    wanted = [name.lower().removesuffix(own) + other for own, other in endings if name.lower().endswith(own)]
    wanted.append(endings[0][1])
    present = {found.lower(): found for found in os.listdir(folder or ".")}
    other = next((present[found] for found in wanted if found in present), None)
    if other is None:
        raise ValueError(f"this is half of a tokenizer: there is no {wanted[0]} beside it")
    return (path, os.path.join(folder, other)) if is_vocab else (os.path.join(folder, other), path)


def _merges(path: str, tokens: Collection[str]) -> Iterator[list[str]]:
    count = 0
    for number, line in enumerate(read_lines(path), 1):
        parts = line.split()
        if not parts or line.startswith("#version"):
            continue
        if len(parts) != 2:
            raise ValueError(f"line {number} of {os.path.basename(path)} is not two tokens: {line!r:.60}")
        for token in *parts, parts[0] + parts[1]:
            if token not in tokens:
                raise ValueError(f"line {number} of {os.path.basename(path)}: {token!r:.60} is not in the vocabulary")
        yield parts
        count += 1
    if not count and any(len(token) == 2 for token in tokens):
        raise ValueError(f"{os.path.basename(path)} lists no merge: it is empty, or its lines lack their line feeds")


def _style(sides: SideFiles, ids: Json, pattern: str | None) -> str:
    if sides.family is not None:
        if sides.family not in _STYLES:
            raise ValueError(f"the vocab.json of {sides.class_name} is not supported; load its tokenizer.json")
        return _STYLES[sides.family]
    if pattern is None and ".Ċ" in ids:  # a full stop and a line end, which GPT-2's pattern would part
        raise ValueError(
            "the vocabulary was not made with GPT-2's pattern, and no tokenizer_config.json beside it names another; "
            f"give a pattern ({', '.join(PATTERNS)}, or a regular expression)"
        )
    is_roberta = [ids.get(token) for token in ("<s>", "<pad>", "</s>")] == [0, 1, 2]
    return "roberta" if is_roberta else "gpt2"


def _steps(sides: SideFiles, style: str, ids: dict[str, int]) -> Json:
    prefix = bool(sides.flag("add_prefix_space", False))
    byte_level = {"type": "ByteLevel", "add_prefix_space": prefix, "trim_offsets": False, "use_regex": style != "qwen"}
    steps: Json = {"pre_tokenizer": byte_level, "decoder": byte_level}
    if style == "qwen":
        split = {"type": "Split", "pattern": {"Regex": PATTERNS["qwen"]}, "behavior": "Isolated", "invert": False}
        steps["normalizer"] = {"type": "NFC"}
        steps["pre_tokenizer"] = {"type": "Sequence", "pretokenizers": [split, byte_level]}
    if style == "roberta":
        trims = bool(sides.flag("trim_offsets", True))
        frame = {"type": "RobertaProcessing", "trim_offsets": trims, "add_prefix_space": prefix}
        steps["post_processor"] = frame | sides.frame(ids)
    else:
        before = [sides.spelling("bos_token")] if sides.flag("add_bos_token", False) else []
        after = [sides.spelling("eos_token")] if sides.flag("add_eos_token", False) else []
        steps["post_processor"] = framing_entry(before, after, ids) if before or after else None
    return steps
