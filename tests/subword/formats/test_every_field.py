"""Whatever a tokenizer.json may say is followed as `tokenizers` follows it, or refused."""

import copy
import json
import random
from array import array

import pytest
import tokenizers
from tokenizers import Regex, decoders, models, normalizers, pre_tokenizers, processors

from leantok import Tokenizer
from leantok._runtime.batch import Batch
from leantok.subword.steps.chain import SEQUENCES
from tests.subword.oracles import added_token

LETTERS = [*"abAé中ก1,.#_|▁Ġ \n", "\u0301"]
WORDS = ["ab", "▁a", "▁ab", "Ġa", "a▁", "▁▁", "ĠĠ", "a,", "11", "中ก"]
TOKENS = ["<unk>", "<s>", "</s>", *LETTERS, *WORDS, "##a", "##b", "##1", "a</w>", "<pad>", "<0xC3>", "<0x89>"]
PARTS = [*LETTERS, *"aab   \t\u3000É㎞ｶ🙂\x01", "ab", "111", "<s>", "<x>", "<X>", "a b"]
VOCAB = {token: number for number, token in enumerate(TOKENS)}
MERGES = [(word[:-1], word[-1]) for word in WORDS]
SPECIAL = ("</s>", 2), ("<s>", 1)

# One of each kind that tokenizers has, but Sequence. Precompiled is met in the published vocabularies.
KINDS = {
    "normalizer": [
        normalizers.BertNormalizer(),
        normalizers.Prepend("▁"),
        normalizers.Replace(" ", "▁"),
        normalizers.Replace(Regex(" {2,}"), " "),
        *(getattr(normalizers, name)() for name in ("ByteLevel", "Lowercase", "Nmt", "Strip", "StripAccents")),
        *(getattr(normalizers, name)() for name in ("NFC", "NFD", "NFKC", "NFKD")),
    ],
    "pre_tokenizer": [
        pre_tokenizers.CharDelimiterSplit("_"),
        pre_tokenizers.Split(" ", "merged_with_previous"),
        pre_tokenizers.Split(Regex("a+|1"), "isolated"),
        *(getattr(pre_tokenizers, name)() for name in ("BertPreTokenizer", "ByteLevel", "Digits", "FixedLength")),
        *(getattr(pre_tokenizers, name)() for name in ("Metaspace", "Punctuation", "UnicodeScripts", "Whitespace")),
        pre_tokenizers.WhitespaceSplit(),
    ],
    "model": [
        models.BPE(VOCAB, MERGES, unk_token="<unk>"),
        models.Unigram([(token, -1 - number % 3) for token, number in VOCAB.items()], 0),
        models.WordPiece(VOCAB, unk_token="<unk>"),
        models.WordLevel(VOCAB, "<unk>"),
    ],
    "post_processor": [
        processors.BertProcessing(*SPECIAL),
        processors.ByteLevel(),
        processors.RobertaProcessing(*SPECIAL),
        processors.TemplateProcessing("<s> $A", "$B:2 </s>:1 $A <s>", list(SPECIAL)),
    ],
    "decoder": [
        decoders.Replace("▁", " "),
        decoders.Strip("a", 1, 0),
        *(getattr(decoders, name)() for name in ("BPEDecoder", "ByteFallback", "ByteLevel", "CTC", "Fuse")),
        *(getattr(decoders, name)() for name in ("Metaspace", "WordPiece")),
    ],
}
ENTRIES = {part: [json.loads(kind.__getstate__()) for kind in kinds] for part, kinds in KINDS.items()}
ENTRIES["added_tokens"] = [added_token("<x>")]
REFUSED = {
    ("normalizer", "ByteLevel"),
    ("pre_tokenizer", "UnicodeScripts"),
    ("model", "WordLevel"),
    ("decoder", "CTC"),
}
CHOICES = {
    "behavior": ["Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous"],
    "prepend_scheme": ["first", "always", "never"],
}
VALUES = [None, True, False, 0, 2, -1, 0.5, "", "a", " ", "false", []]


def variants(entry):
    """The entry with one field left out, or set to another value of any type."""
    for key in [key for key in entry if key != "type"]:
        yield {name: value for name, value in entry.items() if name != key}
        yield from (entry | {key: value} for value in CHOICES.get(key, []) + VALUES)


def document(**parts):
    return {"version": "1.0", "model": ENTRIES["model"][0], "added_tokens": [], **parts}


def outcome(call, *args, **options):
    try:
        return call(*args, **options)
    except BaseException as error:  # Rust's panic is no Exception
        if isinstance(error, KeyboardInterrupt):
            raise
        return None


def peer_of(source):
    return outcome(tokenizers.Tokenizer.from_str, json.dumps(source))


def assert_followed(ours, theirs, chance, count):
    for _ in range(count):
        text, other = ("".join(chance.choices(PARTS, k=chance.randrange(9))) for _ in range(2))
        for framed in False, True:
            options = {"allowed_special": "all", "add_special_tokens": framed}
            if (one := outcome(theirs.encode, text, add_special_tokens=framed)) is not None:
                assert ours.encode(text, **options) == one.ids, text
                assert ours.encode_with_offsets(text, **options) == (one.ids, one.offsets), text
            if (pair := outcome(theirs.encode, text, other, add_special_tokens=framed)) is not None:
                assert ours.encode_pair(text, other, **options) == (pair.ids, pair.type_ids), (text, other)
        ids = chance.choices(sorted(theirs.get_vocab().values()), k=chance.randrange(6))
        for skip in False, True:
            if (decoded := outcome(theirs.decode, ids, skip)) is not None:
                assert ours.decode(ids, skip_special_tokens=skip) == decoded, ids


@pytest.mark.parametrize(
    ("part", "base"),
    [
        ("normalizer", normalizers.Normalizer),
        ("pre_tokenizer", pre_tokenizers.PreTokenizer),
        ("model", models.Model),
        ("post_processor", processors.PostProcessor),
        ("decoder", decoders.Decoder),
    ],
)
def test_no_kind_is_left_out_of_these_tests(part, base):
    listed = {type(kind).__name__ for kind in KINDS[part]} | {"Sequence", "Precompiled"}
    assert {kind.__name__ for kind in base.__subclasses__()} <= listed


@pytest.mark.parametrize(
    ("part", "entry"),
    [pytest.param(part, entry, id=f"{part}-{entry.get('type')}") for part in ENTRIES for entry in ENTRIES[part]],
)
def test_each_value_of_each_field_is_followed_or_refused(part, entry):
    def holding(entry):
        return document(**{part: [entry] if part == "added_tokens" else entry})

    if (part, entry.get("type")) in REFUSED:
        with pytest.raises(ValueError, match=f"{entry['type']} is not supported"):
            Tokenizer.from_json(holding(entry))
        return
    chance = random.Random(0)
    assert_followed(Tokenizer.from_json(holding(entry)), peer_of(holding(entry)), chance, 20)
    for variant in variants(entry):
        try:
            ours = Tokenizer.from_json(copy.deepcopy(holding(variant)))
        except ValueError:
            continue
        if theirs := peer_of(holding(variant)):
            assert_followed(ours, theirs, chance, 6)
        flags = [variant.get(key) for key in entry if isinstance(entry[key], bool)]
        assert all(isinstance(flag, bool | None) for flag in flags), variant


def random_document(chance):
    def vary(entry):
        flags = {key: chance.random() < 0.5 for key, value in entry.items() if isinstance(value, bool)}
        return entry | flags | {key: chance.choice(CHOICES[key]) for key in entry if key in CHOICES}

    def some(part, count):
        followed = [entry for entry in ENTRIES[part] if (part, entry.get("type")) not in REFUSED]
        return [vary(entry) for entry in chance.choices(followed, k=count)]

    parts = {part: {"type": "Sequence", key: some(part, chance.randrange(4))} for part, key in SEQUENCES.items()}
    added = [vary(added_token(text)) for text in chance.sample(["<s>", "<X>", "a b", "é"], chance.randrange(3))]
    return document(**parts, model=some("model", 1)[0], added_tokens=added)


def test_steps_in_any_order_are_followed_or_refused():
    chance, refusals = random.Random(0), []
    for _ in range(200):
        source = random_document(chance)
        try:
            ours = Tokenizer.from_json(source)
        except ValueError as error:
            refusals.append(str(error))
        else:
            assert_followed(ours, peer_of(source), chance, 8)
    assert len(refusals) < 120
    assert all(message.endswith("is not supported") for message in refusals)


def test_each_piece_of_the_first_character_is_the_first_for_metaspace():
    theirs = tokenizers.Tokenizer(KINDS["model"][0])
    theirs.normalizer = normalizers.NFKD()
    steps = pre_tokenizers.FixedLength(1), pre_tokenizers.Metaspace(prepend_scheme="first")
    theirs.pre_tokenizer = pre_tokenizers.Sequence(list(steps))
    ours, ids = Tokenizer.from_json(json.loads(theirs.to_str())), theirs.encode("㎞a").ids
    assert ids.count(VOCAB["▁"]) == 2
    assert ours.encode("㎞a") == ours.encode_with_offsets("㎞a")[0] == ids
    assert array("H", ours.encode_block(Batch("㎞a".encode(), array("q", [4])), 2, None)[0]).tolist() == ids
