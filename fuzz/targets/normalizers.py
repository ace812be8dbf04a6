"""The normalisers, and the reader of SentencePiece's compiled rules."""

import struct
from contextlib import suppress

from leantok.subword.steps.description import Step
from leantok.subword.steps.normalizers.edits import CharacterEdits
from leantok.subword.steps.normalizers.forms import NormalForm
from leantok.subword.steps.normalizers.precompiled import Precompiled
from leantok.subword.steps.normalizers.replacing import ReplaceText, Strip
from leantok.subword.steps.normalizers.sentencepiece import SentencePieceNormalizer

BETWEEN = b"\xff\xfe"
TEXT = "a  a\u0301 ｶﾞ İ น้ำ 한\r\n"
ONE_RULE = struct.pack("<101I", 400, 1 << 10, *[0] * 95, 1 << 10 | 1 << 8 | ord("a"), 1 << 31, 0, 0) + "é \0".encode()


def normalizers(data):
    """`apply` decodes its result, so broken UTF-8 fails here."""
    text, _, rules = data.partition(BETWEEN)
    stages = [NormalForm(Step(form)) for form in ("nfc", "nfd", "nfkc", "nfkd")]
    stages += [
        CharacterEdits(Step("edits", behavior="clean pad_han lowercase")),
        Strip(Step("strip", "", "left right")),
    ]
    stages += [ReplaceText(Step("squeeze", " ", "▁")), ReplaceText(Step("replace", "aé", ""))]
    with suppress(ValueError):
        stages.append(Precompiled(Step("precompiled", data=rules)))
        stages.append(SentencePieceNormalizer(Step("sentencepiece", "a \0ｶ", "prefix squeeze escape", rules)))
    for stage in stages:
        stage.apply(text.decode(errors="ignore"))


TARGETS = {"normalizers": (normalizers, lambda: [TEXT.encode() + BETWEEN + ONE_RULE])}
