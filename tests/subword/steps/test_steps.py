"""Every supported step of a tokenizer.json, against `tokenizers`: IDs, offsets, words, and cuts in long documents."""

import json
import random
from array import array

import pytest
import tokenizers
import unicodedata2

from leantok import Tokenizer
from leantok._runtime.batch import long_document
from leantok.subword.steps.description import Step
from leantok.subword.steps.normalizers.forms import NormalForm
from tests.subword.oracles import added_token, byte_level, document, random_merges, sentencepiece_document

PIECES = [
    *"aab  \n\t12٣'s.▁é中文🙂_\u3000\u0301\u0323\u0e48\u0e38\u1100\u1161\u11a8\u212b\u0958",
    *("น้ำ", "ab", "<s>", "<l>", "<r>", "word", "e\u0301", "   ", "<both>", "<n>", "<s>x"),
]
MERGES = random_merges(PIECES, 300, seed=1)
ADDED = [
    added_token("<s>", special=True),
    added_token("<s>x"),
    added_token("<l>", lstrip=True, special=True),
    added_token("<r>", rstrip=True),
    added_token("<both>", lstrip=True, rstrip=True, normalized=True),
    added_token("word", single_word=True),
    added_token("<n>", normalized=True, special=True),
    added_token("e\u0301a", normalized=True),
]
NFC = {"type": "NFC"}
TO_MARKS = {"type": "Replace", "pattern": {"String": " "}, "content": "▁"}
LLAMA2 = {"type": "Sequence", "normalizers": [{"type": "Prepend", "prepend": "▁"}, TO_MARKS]}
TEMPLATE = {
    "type": "TemplateProcessing",
    "single": [{"SpecialToken": {"id": "x", "type_id": 0}}, {"Sequence": {"id": "A", "type_id": 0}}],
    "pair": [{"Sequence": {"id": "A", "type_id": 0}}, {"Sequence": {"id": "B", "type_id": 1}}],
    "special_tokens": {"x": {"id": "x", "ids": [7, 8], "tokens": ["x", "y"]}},
}
ROBERTA = {
    "type": "RobertaProcessing",
    "sep": ["b", 2],
    "cls": ["a", 1],
    "trim_offsets": True,
    "add_prefix_space": False,
}


def sequence(*steps):
    return {"type": "Sequence", "pretokenizers": list(steps)}


def split(expression, behavior="Isolated", invert=False, kind="Regex"):
    return {"type": "Split", "pattern": {kind: expression}, "behavior": behavior, "invert": invert}


def digits(individual):
    return {"type": "Digits", "individual_digits": individual}


def metaspace(scheme, words):
    return {"type": "Metaspace", "replacement": "▁", "prepend_scheme": scheme, "split": words}


def after(*steps, **options):
    return document(MERGES, pre_tokenizer=sequence(*steps, byte_level(**{"use_regex": False} | options)))


DOCUMENTS = {
    "one chunk": document(MERGES),
    "gpt2": after(use_regex=True),
    "nfc": after(use_regex=True) | {"normalizer": NFC, "post_processor": TEMPLATE},
    "prefix": after(use_regex=True, add_prefix_space=True) | {"post_processor": byte_level(add_prefix_space=True)},
    "roberta": after(use_regex=True) | {"post_processor": ROBERTA},
    "digits": after(digits(True), use_regex=True),
    "numbers, then prefix": after(digits(False), use_regex=True, add_prefix_space=True),
    "several splits": after(split(r"\p{N}{1,3}"), split("[中文]+"), split(r" ?\p{L}+|\s+$")),
    "matches": after(split(r"\p{L}+|\d", "Removed", invert=True)),
    "string": after(split(".", kind="String")),
    "lookahead": after(split(r"(?=b)")),
    **{b: after(split(r"\s", b)) for b in ("Removed", "MergedWithPrevious", "MergedWithNext", "Contiguous")},
    "llama 2": sentencepiece_document(normalizer=LLAMA2, post_processor=TEMPLATE),
    "gemma": sentencepiece_document(normalizer=TO_MARKS, pre_tokenizer=split(" ", "MergedWithPrevious", kind="String")),
    **{
        f"metaspace {scheme} {words}": sentencepiece_document(pre_tokenizer=metaspace(scheme, words))
        for scheme in ("first", "always", "never")
        for words in (False, True)
    },
}


def texts(count, longest):
    rng = random.Random(0)
    return ["".join(rng.choices(PIECES, k=rng.randrange(longest))) for _ in range(count)]


@pytest.fixture(params=[(name, added) for name in DOCUMENTS for added in (False, True)], ids=str, scope="module")
def source(request):
    name, added = request.param
    return DOCUMENTS[name] | {"added_tokens": ADDED} if added else DOCUMENTS[name]


def test_ids_offsets_and_words_equal_those_of_tokenizers(source):
    ours, theirs = Tokenizer.from_json(source), tokenizers.Tokenizer.from_str(json.dumps(source))
    for text in texts(200, 14):
        expected = theirs.encode(text)
        assert ours.encode(text, allowed_special="all", add_special_tokens=True) == expected.ids, text
        found = ours.encode_with_offsets(text, allowed_special="all", add_special_tokens=True)
        assert found == (expected.ids, expected.offsets), text
        assert ours.encode_aligned(text, "all")[2] == theirs.encode(text, add_special_tokens=False).word_ids, text


def test_a_document_in_batches_has_the_ids_of_the_whole(source):
    tokenizer = Tokenizer.from_json(source)
    text = "".join(texts(150, 60))
    data, ids = text.encode(), array("H")
    for batch in long_document((data[i : i + 331] for i in range(0, len(data), 331)), tokenizer.last_cut):
        ids.frombytes(tokenizer.encode_block(batch, 2, None)[0])
    assert ids.tolist() == tokenizer.encode(text)


def test_every_format_keeps_the_steps(source, tmp_path):
    tokenizer, samples = Tokenizer.from_json(source), texts(20, 30)
    for name in ("saved.json", "saved.leantok"):
        tokenizer.save(tmp_path / name)
        loaded = Tokenizer.load(tmp_path / name)
        for text in samples:
            options = {"allowed_special": "all", "add_special_tokens": True}
            assert loaded.encode_with_offsets(text, **options) == tokenizer.encode_with_offsets(text, **options)


@pytest.mark.parametrize("name", ["gpt2", "nfc", "prefix", "digits", "llama 2", "metaspace first True"])
def test_usual_tokenizers_find_a_late_place_to_cut(name):
    data = "น้ำ 中文 ab e\u0301 <r> ".encode() * 200
    assert Tokenizer.from_json(DOCUMENTS[name] | {"added_tokens": ADDED}).last_cut(data) > len(data) - 500


def test_nfc_equals_that_of_tokenizers_for_every_character_that_it_touches():
    normalize, rng = tokenizers.normalizers.NFC().normalize_str, random.Random(0)
    touched = [
        c for c in map(chr, range(0x30000)) if unicodedata2.combining(c) or unicodedata2.normalize("NFD", c) != c
    ]
    touched = [c for c in touched if not "\uac40" < c < "\ud780"]  # most of the Hangul syllables
    parts = [unicodedata2.normalize("NFD", c) for c in touched]
    samples = [f"{c} {part} a\u0345{c}\u0334 " for c, part in zip(touched, parts, strict=True)]
    samples += rng.choices(touched + parts + list("".join(parts)), k=50_000)
    text = "".join(samples)
    assert NormalForm(Step("nfc")).apply(text).split(" ") == normalize(text).split(" ")


def test_a_decomposed_letter_has_the_ids_of_the_composed_one_and_offsets_into_the_original():
    tokenizer = Tokenizer.from_json(document([(b"\xc3", b"\xa9")], normalizer=NFC))
    assert tokenizer.encode_with_offsets("e\u0301x") == (tokenizer.encode("éx"), [(0, 1), (2, 3)])


@pytest.mark.parametrize(
    ("entries", "name"),
    [
        ({"model": {"type": "Novel", "vocab": {}}}, "Novel"),
        ({"model": {"vocab": {"a": 0}}}, "WordLevel"),
        ({"model": {"type": "BPE", "dropout": 0.1}}, "dropout"),
        ({"model": {"type": "BPE", "end_of_word_suffix": "</w>"}}, "end_of_word_suffix"),
        ({"normalizer": {"type": "Sequence", "normalizers": [NFC, {"type": "Novel"}]}}, "Novel"),
        ({"pre_tokenizer": sequence({"type": "Novel"}, byte_level())}, "Novel"),
        ({"pre_tokenizer": sequence(byte_level(), digits(True))}, "Digits after ByteLevel"),
        ({"pre_tokenizer": sequence(split("a", "Novel"), byte_level())}, "Novel"),
        ({"post_processor": {"type": "Novel"}}, "Novel"),
        ({"decoder": {"type": "Novel"}}, "Novel"),
        ({"post_processor": {"type": "Sequence", "processors": [byte_level(), ROBERTA]}}, "second post-processor"),
        ({"version": "2.0"}, "version '2.0'"),
    ],
)
def test_anything_else_is_refused_by_name(entries, name):
    with pytest.raises(ValueError, match=f"{name}.* not supported"):
        Tokenizer.from_json(document([]) | entries)
