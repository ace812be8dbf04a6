"""Each normaliser against the real one. With a token for each byte, IDs show the text and offsets its origins."""

import json

import pytest
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Regex
from tokenizers import normalizers as theirs

from leantok import Tokenizer
from leantok.subword.steps.description import Step
from leantok.subword.steps.normalizers.precompiled import Precompiled
from leantok.subword.steps.normalizers.standard_rules import charsmap
from tests.subword.oracles import byte_level, document

RULES = bytes(charsmap("nmt_nfkc"))
NORMALIZERS = {
    **{name: getattr(theirs, name)() for name in ("NFC", "NFD", "NFKC", "NFKD", "Lowercase", "StripAccents", "Nmt")},
    "bert": theirs.BertNormalizer(),
    "bert cased": theirs.BertNormalizer(lowercase=False),
    "bert with accents": theirs.BertNormalizer(clean_text=False, strip_accents=False),
    "precompiled": theirs.Precompiled(RULES),
    "strip": theirs.Strip(),
    "strip right": theirs.Strip(left=False),
    "replace": theirs.Replace("aa", "ไ-"),
    "delete": theirs.Replace("a", ""),
    "squeeze": theirs.Replace(Regex(" {2,}"), "▁"),
    "expression": theirs.Replace(Regex(r"\s+|(?<=`)a*"), r"\0"),
    "albert": theirs.Sequence(
        [theirs.Replace("``", '"'), theirs.NFKD(), theirs.StripAccents(), theirs.Lowercase(), theirs.Precompiled(RULES)]
    ),
}
PIECES = [
    *"aaA  \t\r\n\0\x01\x7f\x85\xa0¨©²ÉİΣẞ`ǆ\u0301\u0323\u0344\u0345\u0600\u200b\u200c\u200d\ufeff\ufffd\ufe0f▁\u3000",
    *"นำ\u0e48\u0e38中豈，ｶﾞか\u3099㍿ﷺ한ㄱ\u1100\u1161\u11a8क\u094d\u093c\u0f73\u102b🙂🇹𝐀\U000e0101",
]
EVERY_CHARACTER = "".join(map(chr, [*range(0xD800), *range(0xE000, 0x20100), *range(0x2A600, 0x30000), 0xE0001]))


def pair(name):
    reference = tokenizers.Tokenizer.from_str(json.dumps(document([], decoder=byte_level())))
    reference.normalizer = NORMALIZERS[name]
    return Tokenizer.from_json(json.loads(reference.to_str())), reference


@pytest.mark.parametrize("name", NORMALIZERS)
def test_text_and_origins_are_those_of_tokenizers(name):
    tok, reference = pair(name)

    @settings(max_examples=60)
    @given(st.lists(st.lists(st.sampled_from(PIECES), max_size=8).map("".join), min_size=5, max_size=10))
    def check(texts):
        for text in texts:
            expected = reference.encode(text)
            assert tok.encode(text) == expected.ids
            assert tok.encode_with_offsets(text) == (expected.ids, expected.offsets)

    check()


@pytest.mark.parametrize(
    ("name", "between"),
    [*((name, "") for name in ("NFC", "NFKD", "Lowercase", "StripAccents", "Nmt", "bert")), ("precompiled", "²")],
)
def test_every_character_follows_the_same_unicode_version(name, between):
    text = between.join(EVERY_CHARACTER)
    tok, _ = pair(name)
    ours, expected = tok.decode(tok.encode(text)), NORMALIZERS[name].normalize_str(text)
    same = 0
    while same < len(expected) and ours[same : same + 99] == expected[same : same + 99]:
        same += 99  # pytest would take minutes to show a difference in the whole
    assert ascii(ours[same:][:99]) == ascii(expected[same:][:99])


@pytest.mark.parametrize("table", [b"\1", b"\4\0\0\0abcd", b"\xff\0\0\0abcdefgh", b"\4\0\0\0abcd\xff\0"])
def test_damaged_rules_are_refused(table):
    with pytest.raises(ValueError, match="normalisation rules are damaged"):
        Precompiled(Step("precompiled", data=table))


def test_unknown_rules_are_refused_by_name():
    with pytest.raises(ValueError, match="no normalization 'nfx'; choose from identity"):
        charsmap("nfx")
