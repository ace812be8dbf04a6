"""A tokenizer as llama.cpp takes one. A GGUF file holds no steps: it names one of the sets that llama.cpp has."""

from __future__ import annotations

import logging
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from leantok import Tokenizer
from leantok.subword.formats.sentencepiece import spec_of
from leantok.subword.formats.sentencepiece_export import convert
from leantok.subword.models.pieces import CONTROL, NORMAL, UNKNOWN, UNUSED, USER_DEFINED, Piece
from leantok.subword.steps.chain import flatten
from leantok.subword.steps.description import BYTES
from leantok.subword.steps.splitters.patterns import PATTERNS, Splitter
from leantok.subword.steps.splitters.scanners.table import SCANNERS

logger = logging.getLogger("leantok")


class PreTokenizer(NamedTuple):
    """One of llama.cpp's ways to split text."""

    name: str
    pattern: str  # ours that finds the same chunks
    ignores_merges: bool = False  # a chunk that is a token is taken whole
    parts_digits: bool = False  # first


# Where llama.cpp has several names for one, this has a name under which decoding leaves spaces alone.
# Its o200k, tekken, kimi and deepseek are left out: on combining marks, case or "~" they differ from the originals.
PRE_TOKENIZERS = (
    PreTokenizer("exaone4", "gpt2"),
    PreTokenizer("smollm", "gpt2", parts_digits=True),
    PreTokenizer("dbrx", "gpt4"),
    PreTokenizer("llama-bpe", "gpt4", ignores_merges=True),
    PreTokenizer("qwen2", "qwen"),
    PreTokenizer("qwen35", "qwen35"),
    PreTokenizer("poro-chat", "bloom"),
)
_TELLING_TEXT = "It's 2024, they'LL pay (camelCase) $1234567.\n\n  น้ำที่นี่ดี กินข้าวแล้ว नमस्ते दुनिया 中文abc、한국어\n"


def add_vocabulary(writer: Any, tokenizer: Tokenizer, size: int) -> None:
    """Give a GGUFWriter `size` tokens, and the way to find them. ValueError if llama.cpp would give other IDs."""
    if tokenizer.model_type == "wordpiece":
        raise ValueError("llama.cpp cannot write text with a WordPiece tokenizer")
    for token in tokenizer.added_tokens:
        if token.lstrip or token.rstrip or token.single_word:
            raise ValueError(f"GGUF cannot hold the flags of the added token {token.content!r}")
    pieces = (_add_merges if tokenizer.alphabet == BYTES else _add_scores)(writer, tokenizer, size)
    writer.add_token_list([piece.spelling for piece in pieces])
    writer.add_token_types([piece.role for piece in pieces])  # GGUF took SentencePiece's numbers for them


def _unused(number: int) -> Piece:
    """With a space in it, which neither kind of vocabulary spells so, no merge can make it."""
    return Piece(f"<unused {number}>", 0.0, UNUSED)


# Byte-level BPE


def _add_merges(writer: Any, tokenizer: Tokenizer, size: int) -> list[Piece]:
    document = tokenizer.to_json()
    if tokenizer.model_type != "bpe" or not document["model"]["merges"]:
        raise ValueError("llama.cpp takes a byte-level tokenizer only if it is BPE, with at least one merge")
    for entry in flatten(document["normalizer"], "normalizers"):
        raise ValueError(f"llama.cpp has no normaliser for byte-level BPE, and this tokenizer has {entry['type']}")
    chosen = _pre_tokenizer(tokenizer, document["model"]["ignore_merges"])
    if document["model"]["ignore_merges"] and not chosen.ignores_merges:
        _check_merges_suffice(document, chosen)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(chosen.name)
    writer.add_token_merges([" ".join(pair) for pair in document["model"]["merges"]])
    roles = {token.id: CONTROL if token.special else USER_DEFINED for token in tokenizer.added_tokens}
    return [
        Piece(spelling, 0.0, roles.get(number, NORMAL)) if spelling else _unused(number)
        for number, spelling in enumerate(map(tokenizer.id_to_token, range(size)))
    ]


def _pre_tokenizer(tokenizer: Tokenizer, ignores_merges: bool) -> PreTokenizer:
    actions, pattern = [step.action for step in tokenizer.steps.splitters], tokenizer.pattern
    same = [
        row
        for row in PRE_TOKENIZERS
        if actions == ["digits"] * row.parts_digits + ["split"]
        and tokenizer.steps.splitters[-1].behavior in ("Isolated", "Matches")
        and SCANNERS.get(pattern or "") == SCANNERS[PATTERNS[row.pattern]]
    ]
    if same:
        return min(same, key=lambda row: row.ignores_merges != ignores_merges)
    name = next((repr(name) for name, expression in PATTERNS.items() if expression == pattern), None)
    what = f"the split pattern {name or repr(pattern)}"
    if actions != ["split"]:
        what = f"this way to split text ({', '.join(actions) or 'not at all'}), with {what}"
    raise ValueError(
        f"llama.cpp lacks {what}, and would give other IDs. The nearest that it has is {_nearest(pattern)!r}: "
        "train the tokenizer with that pattern, or export to a folder for transformers"
    )


def _nearest(pattern: str | None) -> str:
    chunks = Splitter.stored(pattern).split(_TELLING_TEXT) if pattern else [_TELLING_TEXT]
    names = dict.fromkeys(row.pattern for row in PRE_TOKENIZERS)
    return max(names, key=lambda name: SequenceMatcher(None, chunks, Splitter(name).split(_TELLING_TEXT)).ratio())


def _check_merges_suffice(document: dict[str, Any], chosen: PreTokenizer) -> None:
    """Taking a token whole changes nothing where the merges make it anyway, or where no chunk can be that token."""
    merging = Tokenizer.from_json(document | {"model": document["model"] | {"ignore_merges": False}})
    added, splitter = {token.id for token in merging.added_tokens}, Splitter(chosen.pattern)
    for spelling, number in document["model"]["vocab"].items():
        data = merging.token_bytes(number)
        if number not in added and merging.encode_chunk(data) != [number]:
            text = data.decode(errors="ignore")
            if text.encode() == data and splitter.split(text) == [text]:
                raise ValueError(f"no merge makes the token {spelling!r}, and llama.cpp would never give it")


# SentencePiece's kinds


def _add_scores(writer: Any, tokenizer: Tokenizer, size: int) -> list[Piece]:
    description = tokenizer.describe()
    try:
        pieces, spec = convert(description, spec_of(description))
    except ValueError as error:
        raise ValueError(f"llama.cpp takes this kind of tokenizer as a SentencePiece model, but {error}") from None
    is_bpe = spec.model_type == "bpe"
    lacking = {
        "BPE without byte_fallback": is_bpe and not spec.byte_fallback,
        f"BPE with the normalization {spec.normalization!r}": is_bpe and spec.charsmap,
        "BPE with remove_extra_whitespaces": is_bpe and spec.remove_extra_whitespaces,
        "Unigram with byte_fallback": not is_bpe and spec.byte_fallback,
        "unused pieces": any(piece.role == UNUSED for piece in pieces),
    }
    for name, present in lacking.items():
        if present:
            raise ValueError(f"llama.cpp lacks {name}, and would give other IDs")
    if spec.add_dummy_prefix:
        _warn_of_prefixes(tokenizer, pieces)

    pieces += map(_unused, range(len(pieces), size))
    writer.add_tokenizer_model("llama" if is_bpe else "t5")
    writer.add_token_scores([piece.score for piece in pieces])
    writer.add_unk_token_id([piece.role for piece in pieces].index(UNKNOWN))
    writer.add_add_space_prefix(spec.add_dummy_prefix)
    writer.add_remove_extra_whitespaces(spec.remove_extra_whitespaces)
    writer.add_precompiled_charsmap(spec.charsmap)
    return pieces


def _warn_of_prefixes(tokenizer: Tokenizer, pieces: list[Piece]) -> None:
    """llama.cpp puts a space before every text, and after every added token. Not all tokenizers do."""
    actions = {step.action for step in tokenizer.steps.splitters}
    if actions & {"prefix", "prefix_first"} or any(piece.role == USER_DEFINED for piece in pieces):
        logger.warning("llama.cpp may count one space more at the start of a text, or after an added token")
