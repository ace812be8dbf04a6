import json
import pickle
import random
from array import array

import pytest
import tokenizers

from leantok import Tokenizer, encode_files
from tests import vocabularies
from tests.subword.oracles import byte_level
from tests.subword.steps.splitters.texts import random_texts

PUBLISHED = ["google-bert/bert-base-multilingual-cased", "google-bert/bert-base-uncased"]
AWKWARD = [
    "",
    "[CLS] a[MASK]b [mask] ##ing #",
    "Ünaffable İstanbul ΟΔΟΣ e\u0301 한국어 \uf900 \U00020000🙂x",
    "a\0b\u200bc\ufffdd\x85e\u2028f",
    " ".join(letter * count for letter in "aก" for count in (99, 100, 101)),
    "don't , do not . it 's ?",
]


def document(tokens, pre_tokenizer=None, **options):
    model = {"type": "WordPiece", "unk_token": "?", "continuing_subword_prefix": "##", "max_input_chars_per_word": 100}
    model |= {"vocab": {token: number for number, token in enumerate(dict.fromkeys(tokens))}} | options
    return {"version": "1.0", "pre_tokenizer": pre_tokenizer or {"type": "WhitespaceSplit"}, "model": model}


def assert_agree(ours, theirs, texts):
    for text, expected in zip(texts, theirs.encode_batch(texts), strict=True):
        options = {"allowed_special": "all", "add_special_tokens": True}
        assert ours.encode(text, **options) == expected.ids, text
        assert ours.encode_with_offsets(text, **options) == (expected.ids, expected.offsets), text
        for skip in False, True:
            assert ours.decode(expected.ids, skip_special_tokens=skip) == theirs.decode(expected.ids, skip), text


@pytest.fixture(scope="module", params=PUBLISHED)
def published(request):
    path = vocabularies.hub_file(request.param, "tokenizer.json")
    return Tokenizer.load(path), tokenizers.Tokenizer.from_file(str(path))


def test_a_published_vocabulary_gives_the_ids_offsets_and_text_of_tokenizers(published, sample_lines):
    ours, theirs = published
    assert (ours.model_type, ours.vocab_size) == ("wordpiece", theirs.get_vocab_size())
    assert_agree(ours, theirs, [*sample_lines, *AWKWARD, *random_texts(0, 400)])


def test_it_does_on_real_text(published, corpus_lines):
    assert_agree(
        *published, [line for lang in ("th", "zh", "ja", "ko", "hi", "en") for line in corpus_lines(lang, 8000)]
    )


def test_a_pair_has_its_type_ids(published):
    ours, theirs = published
    expected = theirs.encode("ใครมา?", "Nobody 来了.")
    assert ours.encode_pair("ใครมา?", "Nobody 来了.", add_special_tokens=True) == (expected.ids, expected.type_ids)


@pytest.mark.parametrize("prefix", ["##", "", "ก", "a#"])
@pytest.mark.parametrize(
    ("pre_tokenizer", "letters"),
    [
        (None, "ab#กข中🙂"),
        ({"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True}, "ab#ก▁"),
        (byte_level(), "ab#Ġà¸ģ"),
    ],
    ids=["text", "marks", "bytes"],
)
def test_any_vocabulary_gives_the_ids_of_tokenizers(prefix, pre_tokenizer, letters):
    rng = random.Random(0)
    if pre_tokenizer == byte_level() and prefix == "ก":
        prefix = "Ġ"
    for _ in range(12):
        words = ["".join(rng.choices(letters, k=rng.choice([1, 1, 2, 3, 6]))) for _ in range(rng.choice([5, 120]))]
        tokens = ["?", *(prefix * rng.randint(0, 1) + word for word in words)]
        longest = rng.choice([0, 4, 100])
        source = document(tokens, pre_tokenizer, continuing_subword_prefix=prefix, max_input_chars_per_word=longest)
        texts = ["".join(rng.choices("aabb#กกข中🙂é  ", k=rng.randint(1, 30))) for _ in range(30)]
        assert_agree(Tokenizer.from_json(source), tokenizers.Tokenizer.from_str(json.dumps(source)), texts)


def test_the_longest_token_is_taken_even_if_the_rest_then_fails():
    tok = Tokenizer.from_json(document(["?", "a", "ab", "##bc", "abcde"]))
    assert tok.encode_with_offsets("ab abc abcde") == ([2, 0, 4], [(0, 2), (3, 6), (7, 12)])


def test_a_vocabulary_without_its_unknown_token_refuses_only_the_text_that_needs_it():
    tok = Tokenizer.from_json(document(["a", "##a"]))
    assert tok.encode("aaa") == [0, 1, 1]
    with pytest.raises(ValueError, match="no unknown token"):
        tok.encode("ab")
    assert tok.to_json()["model"]["unk_token"] == "?"


def test_bytes_that_are_not_text_are_unknown():
    tok = Tokenizer.from_json(document(["?", "ก", "##ก"]))
    assert [tok.encode_chunk("กก".encode()[:size]) for size in range(1, 7)] == [[0], [0], [1], [0], [0], [1, 2]]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (document(["?"], max_input_chars_per_word=-1), "max_input_chars_per_word is -1"),
        (document(["?"], continuing_subword_prefix=None), "continuing_subword_prefix"),
        (document(["?"], byte_level(), continuing_subword_prefix="ก"), "prefix 'ก'"),
        (document(["?", "a" * 5000]), "the limit is"),
    ],
)
def test_what_cannot_be_followed_is_named(source, cause):
    with pytest.raises(ValueError, match=cause):
        Tokenizer.from_json(source)


def test_every_stored_form_gives_the_same_ids(published, sample_path, tmp_path):
    ours, theirs = published
    text = sample_path.read_text(encoding="utf-8")
    ids = theirs.encode(text, add_special_tokens=False).ids
    ours.save(tmp_path / "bert.leantok")
    mapped = Tokenizer.load(tmp_path / "bert.leantok", verify=True)
    mapped.save(tmp_path / "bert.json")
    assert tokenizers.Tokenizer.from_file(str(tmp_path / "bert.json")).encode(text).ids[1:-1] == ids
    for tok in mapped, pickle.loads(pickle.dumps(mapped)), pickle.loads(pickle.dumps(ours)):
        assert tok.encode(text) == ids
        assert tok.digest() == ours.digest()
    assert encode_files(mapped, sample_path, tmp_path / "tokens.bin")["tokens"] == len(ids)


@pytest.mark.parametrize("unit", ["ก", "中文", "a,"])
def test_a_long_line_with_no_space_gives_the_ids_of_its_parts(published, unit):
    ours, _ = published
    count = 600_000
    assert ours.encode(unit * count) == (ours.encode(unit * 101) if unit == "ก" else ours.encode(unit) * count)


@pytest.mark.parametrize("letters", ["a", "กิข", "a\u0301\0"])
def test_a_word_of_any_length_is_read_in_parts(published, letters):
    ours, theirs = published
    text = f"the {letters * 30_000}, {letters * 9_000} of"
    batches = list(ours.batches([text], 4096, 4, None))
    assert max(len(batch.data) for batch in batches) < 20_000
    ids = array("I", b"".join(ours.encode_block(batch, 4, None)[0] for batch in batches))
    assert ids.tolist() == theirs.encode(text, add_special_tokens=False).ids
