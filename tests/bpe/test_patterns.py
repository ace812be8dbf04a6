import pickle
import random

import pytest
import regex
import tiktoken
import tokenizers
import unicodedata2
from hypothesis import given, settings
from hypothesis import strategies as st

from leantok.bpe import scanner
from leantok.bpe.patterns import PATTERNS, SCANNERS, Splitter

# Some of every class that a pattern tells apart, in every UTF-8 width.
PIECES = [
    *"abzAZstmdSlLvrReEſ'''   \n\n\r\t\v\x85\xa0\u3000\u2028//.,!\x1c\0"
    "01239٣๓½Ⅷ𝟘éÉǅʰกขเาั้ิ่๏฿中一䷀한가ぁ，\u0301ाक🙂𐐀𐐨𠀀",
    *["'ll", "'VE", "'re", "\r\n", "12345", "word", "ภาษาไทย", "汉字" * 12, " " * 70],
]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=60).map("".join)
EXPRESSIONS = pytest.mark.parametrize("expression", SCANNERS, ids=range(len(SCANNERS)))


def reference(expression, text):
    return regex.findall(expression.replace("$", r"\Z"), text)


def both_paths(expression, text):
    return [scanner.split(SCANNERS[expression] | option, text.encode()) for option in (0, scanner.PORTABLE)]


def hugging_face_split(expression, text):
    step = tokenizers.pre_tokenizers.Split(tokenizers.Regex(expression), "removed", invert=True)
    return [chunk for chunk, _ in step.pre_tokenize_str(text)]


@EXPRESSIONS
@settings(max_examples=40)
@given(text=TEXTS)
def test_scanner_equals_regex(expression, text):
    assert both_paths(expression, text) == [reference(expression, text)] * 2


@EXPRESSIONS
def test_scanner_equals_regex_on_small_alphabets(expression):
    """Few symbols at a time make the long runs and repeated neighbours that reach every rule of the SIMD path."""
    rng = random.Random(0)
    for _ in range(2500):
        text = "".join(rng.choices(rng.sample(PIECES, rng.randint(1, 7)), k=rng.randint(0, 90)))
        assert both_paths(expression, text) == [reference(expression, text)] * 2, text


@pytest.mark.parametrize("name", PATTERNS)
@pytest.mark.parametrize("lang", ["th", "zh", "ja", "ko", "en", "hi"])
def test_scanner_equals_regex_on_real_text(name, lang, corpus_lines):
    text = "".join(corpus_lines(lang, 40_000))
    assert both_paths(PATTERNS[name], text) == [reference(PATTERNS[name], text)] * 2


@pytest.fixture(scope="module")
def every_character():
    """Each code point between neighbours that bring out its class. Unassigned ones get fewer, to save time."""
    characters = [chr(c) for c in range(0x110000) if not 0xD800 <= c < 0xE000]
    return "".join(
        f"a{c}" if unicodedata2.category(c) in ("Cn", "Co") else f"a{c}A1{c}!{c} {c}b'{c}" for c in characters
    )


@pytest.mark.parametrize("name", PATTERNS)
def test_scanner_equals_tiktoken_on_every_code_point(name, every_character):
    """tiktoken gives a chunk that is a token as one ID. With tokens for our chunks alone, any other split shows."""
    chunks, portable = both_paths(PATTERNS[name], every_character)
    assert portable == chunks
    ranks = {bytes([byte]): byte for byte in range(256)}
    ids = [ranks.setdefault(chunk.encode(), len(ranks)) for chunk in chunks]
    peer = tiktoken.Encoding(name, pat_str=PATTERNS[name], mergeable_ranks=ranks, special_tokens={})
    assert peer.encode_ordinary(every_character) == ids


@EXPRESSIONS
def test_a_cut_changes_no_chunk_whatever_follows(expression):
    rng, splitter, cuts = random.Random(1), Splitter(expression), 0
    for _ in range(3000):
        text = "".join(rng.choices(rng.sample(PIECES, rng.randint(1, 5)), k=12))
        data = text.encode()
        cut = splitter.cut(data[: rng.randint(0, len(data))])
        cuts += cut > 0
        assert splitter.split(data[:cut].decode()) + splitter.split(data[cut:].decode()) == splitter.split(text)
    assert cuts > 1000


@pytest.mark.parametrize("text", ["word " * 100, "7" * 500, ".\n" * 250, "กิ" * 80, "中文，" * 50])
def test_a_cut_comes_late(text):
    assert Splitter("gpt4").cut(text.encode()) > len(text.encode()) - 20


@pytest.mark.parametrize("expression", [*SCANNERS, r"^a|(?:a\d){1,2}+|[\]$]{2,}+|\S$|\s"], ids=lambda _: "")
@settings(max_examples=25)
@given(text=TEXTS)
def test_hugging_face_finds_the_same_chunks_with_the_exported_expression(expression, text):
    ours, text = Splitter(expression), text + "a1a2a3\na$]$ 1234567x\n"
    assert hugging_face_split(ours.hugging_face_expression, text) == ours.split(text)
    restored = Splitter.from_hugging_face(ours.hugging_face_expression)
    assert (restored.scanner, restored.split(text)) == (ours.scanner, ours.split(text))


@pytest.mark.parametrize("expression", [PATTERNS["cl100k"], r"^\w|\w$", "ab"])
def test_an_expression_from_hugging_face_keeps_its_meaning_there(expression):
    text = "ab 1234567\ncab \n"
    assert Splitter.from_hugging_face(expression).split(text) == hugging_face_split(expression, text)


def test_any_other_expression_goes_through_regex():
    splitter = pickle.loads(pickle.dumps(Splitter(r"(\p{L})+|\d*")))
    assert splitter.split("ab, กข12") == ["ab", "กข", "12"]
    assert splitter.spans("ab, กข12") == [(0, 2), (4, 6), (6, 8)]


@pytest.mark.parametrize(
    ("pattern", "message"),
    [("gpt-4", "unknown pattern 'gpt-4'"), ("", "unknown pattern"), ("(a", "not a valid"), ("a|" * 6000, "the limit")],
    ids=lambda value: value[:12],
)
def test_a_bad_pattern_is_named(pattern, message):
    with pytest.raises(ValueError, match=message):
        Splitter(pattern)
