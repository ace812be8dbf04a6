"""The steps of a `tokenizer.json`. One that leantok cannot follow exactly is refused by name."""

from __future__ import annotations

import json
import re

from leantok.bpe.patterns import PATTERNS, Splitter
from leantok.bpe.steps import BEHAVIORS, KEEP_SPACES, MARK, MAX_ID, TRIM_BUT_PREFIX, TRIM_SPACES, Step, Steps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    Json = dict[str, Any]

KEPT = ("normalizer", "pre_tokenizer", "post_processor", "decoder")


def unsupported(what: str) -> ValueError:
    return ValueError(f"{what} is not supported")


def read_steps(document: Json) -> Steps:
    pre_tokenizers = list(_flatten(document.get("pre_tokenizer"), "pretokenizers"))
    sentencepiece = all(step["type"] != "ByteLevel" for step in pre_tokenizers)
    normalizers = tuple(_normalizer(s, sentencepiece) for s in _flatten(document.get("normalizer"), "normalizers"))
    splitters: list[Step] = []
    for i, step in enumerate(pre_tokenizers):
        if step["type"] == "ByteLevel" and i + 1 < len(pre_tokenizers):
            raise unsupported(f"the pre-tokenizer {pre_tokenizers[i + 1]['type']} after ByteLevel")
        splitters += _splitters(
            step, sentencepiece, marked=bool({"marks", "prepend"} & _actions(normalizers, splitters))
        )
    if sentencepiece and not (document["model"].get("byte_fallback") and "marks" in _actions(normalizers, splitters)):
        raise unsupported(
            f"BPE that is neither ByteLevel nor SentencePiece style (byte_fallback, and {MARK} for a space)"
        )
    strips = [_strips_prefix(step, sentencepiece) for step in _flatten(document.get("decoder"), "decoders")]
    trim, before, after = _post_processing(document.get("post_processor"))
    kept = json.dumps({key: document.get(key) for key in KEPT})
    return Steps(normalizers, tuple(splitters), sentencepiece, any(strips), trim, before, after, kept)


def write_steps(steps: Steps) -> Json:
    """The entries KEPT. Steps that came from no `tokenizer.json` are one pattern, of which only the matches count."""
    if steps.json:
        kept = json.loads(steps.json)
        if not isinstance(kept, dict) or tuple(kept) != KEPT:
            raise ValueError("the tokenizer's file is damaged: its steps are not those of a tokenizer.json")
        return kept
    splitter = Splitter(steps.pattern or "")
    byte_level = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": False, "use_regex": False}
    leaves_gaps = splitter.scanner is None
    split = {
        "type": "Split",
        "pattern": {"Regex": splitter.hugging_face_expression},
        "behavior": "Removed" if leaves_gaps else "Isolated",
        "invert": leaves_gaps,
    }
    pre_tokenizer: Json = {"type": "Sequence", "pretokenizers": [split, byte_level]}
    if splitter.scanner == Splitter("gpt2").scanner:
        pre_tokenizer = {**byte_level, "use_regex": True}
    return {"normalizer": None, "pre_tokenizer": pre_tokenizer, "post_processor": None, "decoder": {**byte_level}}


def _flatten(step: Json | None, members: str) -> Iterator[Json]:
    if step is not None and step["type"] == "Sequence":
        for member in step[members]:
            yield from _flatten(member, members)
    elif step is not None:
        yield step


def _actions(normalizers: tuple[Step, ...], splitters: list[Step]) -> set[str]:
    return {step.action for step in (*normalizers, *splitters)}


def _replaces(step: Json, old: str, new: str) -> bool:
    return step["type"] == "Replace" and step["pattern"] == {"String": old} and step["content"] == new


def _normalizer(step: Json, sentencepiece: bool) -> Step:
    if step["type"] == "NFC":
        return Step("nfc")
    if sentencepiece and step["type"] == "Prepend" and step["prepend"] == MARK:
        return Step("prepend")
    if sentencepiece and _replaces(step, " ", MARK):
        return Step("marks")
    raise unsupported(
        f"the normalizer {step['type']}" + " with these settings" * (step["type"] in ("Prepend", "Replace"))
    )


def _splitters(step: Json, sentencepiece: bool, marked: bool) -> Iterator[Step]:
    """`marked`: the text has SentencePiece's marks by now, which leantok holds as spaces."""
    if step["type"] == "ByteLevel":
        if step["add_prefix_space"]:
            yield Step("prefix")
        if step.get("use_regex", True):
            yield Step("split", PATTERNS["gpt2"], "Isolated")
    elif step["type"] == "Digits":
        yield Step("digits" if step["individual_digits"] else "numbers")
    elif step["type"] == "Metaspace" and sentencepiece and step["replacement"] == MARK:
        yield Step("marks")
        scheme = "never" if step.get("add_prefix_space") is False else step.get("prepend_scheme", "always")
        if scheme != "never":
            yield Step({"always": "prefix", "first": "prefix_first"}[scheme])
        if step.get("split") is not False:
            yield Step("words")
    elif step["type"] == "Split" and marked:
        if step["pattern"] != {"String": " "} or step["invert"]:  # that one, Gemma's, has no space left to find
            raise unsupported(f"the pre-tokenizer Split after spaces have become {MARK}")
    elif step["type"] == "Split":
        pattern, behavior = step["pattern"], step["behavior"]
        splitter = Splitter.from_hugging_face(pattern["Regex"] if "Regex" in pattern else re.escape(pattern["String"]))
        if behavior not in BEHAVIORS[1:] or (step["invert"] and behavior not in ("Removed", "Isolated")):
            raise unsupported(f"the pre-tokenizer Split with behavior {behavior} and invert {step['invert']}")
        yield Step("split", splitter.expression, "Matches" if step["invert"] and behavior == "Removed" else behavior)
    else:
        raise unsupported(f"the pre-tokenizer {step['type']}" + " with these settings" * (step["type"] == "Metaspace"))


def _strips_prefix(decoder: Json, sentencepiece: bool) -> bool:
    kind = decoder["type"]
    if kind in (("ByteFallback", "Fuse") if sentencepiece else ("ByteLevel", "Fuse")):
        return False
    if sentencepiece and _replaces(decoder, MARK, " "):
        return False
    if sentencepiece and kind == "Metaspace":
        return decoder.get("add_prefix_space") is not False and decoder.get("prepend_scheme") != "never"
    if kind == "Strip" and (decoder["content"], decoder["stop"]) == (" ", 0) and decoder["start"] in (0, 1):
        return decoder["start"] == 1
    raise unsupported(f"the decoder {kind}, with this model and these settings,")


def _post_processing(processor: Json | None) -> tuple[int, tuple[int, ...], tuple[int, ...]]:
    """How offsets are trimmed, and the IDs before and after a single text."""
    trim = KEEP_SPACES
    before: list[int] = []
    after: list[int] = []
    for step in _flatten(processor, "processors"):
        if step["type"] not in ("ByteLevel", "RobertaProcessing", "BertProcessing", "TemplateProcessing"):
            raise unsupported(f"the post-processor {step['type']}")
        if step["type"] != "ByteLevel" and (before or after):
            raise unsupported(f"the post-processor {step['type']} after another that adds tokens")
        if step.get("trim_offsets"):
            trim = TRIM_BUT_PREFIX if step["add_prefix_space"] else TRIM_SPACES
        if step["type"] == "TemplateProcessing":
            if sum("Sequence" in piece for piece in step["single"]) != 1:
                raise unsupported("a TemplateProcessing that does not hold the text exactly once")
            side = before
            for piece in step["single"]:
                if "Sequence" in piece:
                    side = after
                else:
                    side += step["special_tokens"][piece["SpecialToken"]["id"]]["ids"]
        elif step["type"] != "ByteLevel":
            before, after = [step["cls"][1]], [step["sep"][1]]
    for token in before + after:
        if type(token) is not int or not 0 <= token <= MAX_ID:
            raise ValueError(f"the post-processor adds {token!r}, which is not an ID")
    return trim, tuple(before), tuple(after)
