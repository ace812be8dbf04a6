"""Each pre-tokenizer of a tokenizer.json gives the IDs, offsets and words that `tokenizers` gives."""

import itertools
import json
from array import array

import pytest
import tokenizers

from leantok import Tokenizer
from leantok._runtime.batch import long_document
from leantok.subword.steps.description import MARK, Step
from leantok.subword.steps.splitters.delimited import Delimited
from leantok.subword.steps.splitters.runs import Runs
from leantok.subword.steps.splitters.scanners.table import BLOOM_SPLIT, DEEPSEEK_SPLITS, PATTERNS
from leantok.subword.steps.splitters.table import INVERTED
from tests.subword.oracles import byte_level, document, sentencepiece_document
from tests.subword.steps.splitters.texts import random_texts


def split(expression, behavior="Isolated", invert=False):
    return {"type": "Split", "pattern": {"Regex": expression}, "behavior": behavior, "invert": invert}


def metaspace(scheme="always", splits=True, replacement=MARK):
    return {"type": "Metaspace", "replacement": replacement, "prepend_scheme": scheme, "split": splits}


def plain(kind, **settings):
    return {"type": kind, **settings}


RUNS = {"bert": "BertPreTokenizer", "whitespace": "Whitespace", "whitespace_split": "WhitespaceSplit"}
DEEPSEEK = [split(expression.replace(r"\r\n", "\r\n")) for expression in DEEPSEEK_SPLITS]
XLM_R = [plain("WhitespaceSplit"), metaspace()]
BEFORE_BYTES = [
    *([plain(kind)] for kind in RUNS.values()),
    *([plain("Punctuation", behavior=behavior)] for behavior in INVERTED),
    *([split(r"[\s.]|\d*", *settings)] for settings in itertools.product(INVERTED, [False, True])),
    [plain("CharDelimiterSplit", delimiter="ก")],
    [plain("FixedLength", length=3)],
    [plain("Split", pattern={"String": ". "}, behavior="MergedWithPrevious", invert=False)],
    [plain("Punctuation", behavior="Contiguous"), plain("Digits", individual_digits=False), plain("Whitespace")],
    [metaspace("first", replacement="_")],
    DEEPSEEK,
    [split(BLOOM_SPLIT)],
    [split(PATTERNS["kimi"])],
]
WITH_MARKS = [
    *([metaspace(*settings)] for settings in itertools.product(["always", "first", "never"], [False, True])),
    XLM_R,
    [plain("WhitespaceSplit"), metaspace("first")],
    [plain("BertPreTokenizer"), metaspace()],
    [metaspace(), plain("Punctuation", behavior="Isolated")],
    [metaspace(splits=False), plain("WhitespaceSplit")],
    [metaspace(), split(r"\p{L}+")],
]


def both(steps, marks):
    sequence = {"type": "Sequence", "pretokenizers": steps if marks else [*steps, byte_level(use_regex=False)]}
    made = sentencepiece_document(pre_tokenizer=sequence) if marks else document([], pre_tokenizer=sequence)
    return Tokenizer.from_json(made), tokenizers.Tokenizer.from_str(json.dumps(made))


CHAINS = pytest.mark.parametrize(
    ("steps", "marks"),
    [*((steps, False) for steps in BEFORE_BYTES), *((steps, True) for steps in WITH_MARKS)],
    ids=lambda value: "+".join(step["type"] for step in value) if isinstance(value, list) else "",
)


@CHAINS
def test_the_pieces_are_those_of_tokenizers(steps, marks, simd):
    ours, peer = both(steps, marks)
    for text in [*random_texts(0, 150), "a, b " * 1500]:
        expected = peer.encode(text)
        assert ours.encode(text) == expected.ids, text
        assert ours.encode_aligned(text) == (expected.ids, expected.offsets, expected.word_ids), text


@pytest.mark.parametrize(
    ("steps", "marks"),
    [(DEEPSEEK, False), ([split(BLOOM_SPLIT)], False), ([plain("BertPreTokenizer")], False), (XLM_R, True)],
)
def test_a_long_document_streams(steps, marks, corpus_lines):
    ours, peer = both(steps, marks)
    text = "".join(line for lang in ("th", "zh", "en") for line in corpus_lines(lang, 3000))
    data, ids = text.encode(), array("H")
    for batch in long_document((data[i : i + 500] for i in range(0, len(data), 500)), ours.last_cut):
        assert len(batch.data) < 2000
        ids.frombytes(ours.encode_block(batch, 2, None)[0])
    assert ids.tolist() == peer.encode(text).ids


def test_published_splits_run_on_one_scanner():
    assert both(DEEPSEEK, False)[0].pattern == PATTERNS["deepseek"]
    assert both([split(BLOOM_SPLIT)], False)[0].pattern == PATTERNS["bloom"]


@pytest.fixture(scope="module")
def every_character():
    return "a".join(
        map(chr, [*range(0x3410), *range(0xA000, 0xAC10), *range(0xF900, 0x20000), *range(0xE0000, 0xE0200)])
    )


@pytest.mark.parametrize("action", RUNS)
def test_every_character_is_of_the_class_that_tokenizers_gives_it(action, every_character):
    peer = getattr(tokenizers.pre_tokenizers, RUNS[action])()
    chunks = Runs(Step(action)).split(every_character.encode())
    white = "".join(chunk for chunk in map(chr, range(0x3001)) if chunk.isspace() and not "\x1c" <= chunk <= "\x1f")
    assert [chunk.lstrip(white) for chunk in chunks] == [piece for piece, _ in peer.pre_tokenize_str(every_character)]


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (plain("UnicodeScripts"), "UnicodeScripts is not supported"),
        (plain("Punctuation", behavior="Other"), "behavior 'Other' is not supported"),
        (plain("CharDelimiterSplit", delimiter="ab"), "not one character"),
        (plain("FixedLength", length=0), "not a positive whole number"),
        (metaspace("sometimes"), "prepend_scheme 'sometimes' is not supported"),
    ],
)
def test_a_bad_step_is_named(step, message):
    with pytest.raises(ValueError, match=message):
        both([step], False)


def test_a_damaged_step_is_refused():
    with pytest.raises(ValueError, match="cannot cut"):
        Delimited(Step("delimiter", "ab", "Removed"))
