"""Published vocabularies, against the library that each was published for."""

import functools
import random

import pytest
import tokenizers

from tests import vocabularies

AWKWARD = [
    "",
    " ",
    "a  b\t\n\n c \r\n   ",
    "I'm  he'S 1234567 ๑๒๓๔ x²",
    "<s> <mask> [MASK] <|endoftext|>|||IP_ADDRESS||| <|im_start|>user",
    "a\x04b\x00\x1d \U00040000",
    "e\u0301 \u0e01\u0e48\u0e38 \u1100\u1161 ▁x",
    "a\U00011f04a a\U0001e4d0a a\U00010d4aa a\U00010940a a\U000323b0a",  # letters of Unicode 15, 16 and 17
    "=-" * 700 + "-" * 999,
]

load = functools.cache(vocabularies.load)


@pytest.mark.parametrize("name", vocabularies.RANKS)
def test_ranks_give_the_ids_of_tiktoken(name, sample_lines):
    ours, theirs = load(name), vocabularies.tiktoken_encoding(name)
    for text in sample_lines + AWKWARD:
        assert ours.encode(text) == theirs.encode_ordinary(text)
        assert ours.encode(text, allowed_special="all") == theirs.encode(text, allowed_special="all")
        assert ours.decode(ours.encode(text)) == text


@pytest.mark.parametrize("name", [*vocabularies.ON_THE_HUB, "qwen", "mistral", "deepseek"])
def test_json_gives_the_ids_offsets_and_text_of_tokenizers(name, sample_lines):
    path = vocabularies.json_path(name)
    ours, theirs = load(name), tokenizers.Tokenizer.from_file(str(path))
    if name in vocabularies.RANKS:
        ours = ours.load(path)
    assert ours.vocab_size == theirs.get_vocab_size()
    for text in sample_lines + AWKWARD:
        expected = theirs.encode(text)
        assert ours.encode(text, allowed_special="all", add_special_tokens=True) == expected.ids
        assert ours.encode_with_offsets(text, allowed_special="all", add_special_tokens=True)[1] == expected.offsets
        for skip in (False, True):
            assert ours.decode(expected.ids, skip_special_tokens=skip) == theirs.decode(expected.ids, skip)


@pytest.mark.parametrize("name", ["llama4", "qwen", "qwen35"])
def test_real_text_gives_the_ids_of_tiktoken(name, corpus_lines):
    text = "".join(line for lang in ("th", "zh", "ja", "ko", "hi", "en") for line in corpus_lines(lang, 100_000))
    assert load(name).encode(text) == vocabularies.tiktoken_encoding(name).encode_ordinary(text)


@pytest.mark.parametrize("kind", ["spaces", "letters", "han"])
def test_a_megabyte_in_one_chunk(kind):
    han = "".join(random.Random(0).choices("的一是不了人我在有他这中大来上国个到说们龘", k=333_000))
    text = {"spaces": " " * 1_000_000, "letters": "a" * 1_000_000, "han": han}[kind]
    assert load("cl100k").encode(text) == vocabularies.tiktoken_encoding("cl100k").encode_ordinary(text)


def test_llama3_tokens_that_no_merge_reaches_are_one_id():
    ours, theirs = load("llama3"), vocabularies.tiktoken_encoding("llama3")
    reached = {token for *_, token in ours.model.merges()}
    unreached = [token for token in range(256, 128_000) if token not in reached]
    assert ours.encode(" việc") == [100769]
    assert 100769 in unreached
    for text in map(ours.decode, ([token] for token in unreached)):
        assert ours.encode(text) == theirs.encode_ordinary(text)
        assert ours.encode(text + "x") == theirs.encode_ordinary(text + "x")


@pytest.mark.parametrize("name", ["roberta", "mistral"])
def test_merges_out_of_the_order_of_ids_are_not_saved_as_ranks(name, tmp_path):
    with pytest.raises(ValueError, match="order of their IDs"):
        load(name).save(tmp_path / "ranks.tiktoken")
    assert not list(tmp_path.iterdir())
