"""The compiler, the table of characters, the lanes and the cache, against BPE by its definition."""

import json
import random
from itertools import chain

import pytest
import tiktoken
import tokenizers

from leantok import Tokenizer
from tests.subword.oracles import BYTES, ONE_CHUNK, document, merge, random_merges

ALPHABETS = ["ab", "a", "นา้ำเ ", "中丮文，a", "éñ ß", "🙂🙃é中a", "가각나 "]


def texts(alphabet, seed):
    rng = random.Random(seed)
    return ["".join(rng.choices(alphabet, k=length)) for length in [*range(1, 24), *range(50, 70, 3), 200, 1500] * 2]


@pytest.mark.parametrize("alphabet", ALPHABETS)
@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.usefixtures("simd")
def test_any_list_of_merges_gives_the_ids_of_tokenizers(alphabet, shuffled):
    for seed in range(12):
        merges = random_merges(alphabet, 4 + 8 * seed, seed)
        if shuffled:  # a merge may then come before those that make its parts
            random.Random(seed).shuffle(merges)
        source = document(merges, model={"ignore_merges": seed % 2 == 1})
        ours, theirs = Tokenizer.from_json(source), tokenizers.Tokenizer.from_str(json.dumps(source))
        samples = texts(alphabet, seed) + [(left + right).decode(errors="ignore") for left, right in merges]
        assert ours.encode_batch(samples) == [theirs.encode(text).ids for text in samples]


@pytest.mark.parametrize("alphabet", ALPHABETS)
@pytest.mark.usefixtures("simd")
def test_any_ranks_give_the_ids_of_tiktoken(alphabet):
    for seed in range(12):
        tokens = list(dict.fromkeys(BYTES + [b"".join(pair) for pair in random_merges(alphabet, 4 + 8 * seed, seed)]))
        random.Random(seed).shuffle(tokens)
        ranks = {token: 3 * i for i, token in enumerate(tokens)}
        ours = Tokenizer.from_ranks(ranks, pattern=ONE_CHUNK)
        theirs = tiktoken.Encoding("random", pat_str=ONE_CHUNK, mergeable_ranks=ranks, special_tokens={})
        samples = texts(alphabet, seed) + [token.decode(errors="ignore") for token in tokens]
        assert [ours.encode(text) for text in samples] == [theirs.encode_ordinary(text) for text in samples]


@pytest.mark.usefixtures("simd")
@pytest.mark.usefixtures("simd")
def test_pairs_of_late_symbols_are_told_apart():
    """Past 2,048, a symbol has bits in both halves of a pair's key."""
    letters, rng = "abcdefghijklmnopqrstuvwxyz", random.Random(0)
    pairs = [(left.encode(), right.encode()) for left in letters for right in letters]
    merges = pairs + rng.sample([(a + b, c + d) for a, b in pairs[:90] for c, d in pairs[:90]], 5000)
    words = [left + right for left, right in merges[len(pairs) :]]
    merges += list(zip(rng.sample(words, 3000), rng.sample(words, 3000), strict=True))
    source = document(merges)
    ours, theirs = Tokenizer.from_json(source), tokenizers.Tokenizer.from_str(json.dumps(source))
    texts = [b"".join(chain(*rng.sample(merges[-3000:], 4), [rng.choice(words)])).decode() for _ in range(1000)]
    ids = ours.encode_batch(texts)
    assert ids == [theirs.encode(text).ids for text in texts] and max(chain(*ids)) > len(merges) - 3000 + len(BYTES)


def test_bytes_that_are_not_utf8_merge_as_any_others():
    for seed in range(20):
        rng = random.Random(seed)
        merges = random_merges("นาé🙂\xa0", 60, seed)
        rank = {pair: i for i, pair in enumerate(merges)}
        tokenizer = Tokenizer.from_json(document(merges))
        pieces = [b"\xe0\x82\xa0", b"\xf4\x90\x80\x80", b"\xb8", b"\xe0\xb8", b"\xf0\x9f", *map(str.encode, "นาé🙂")]
        for length in range(1, 30):
            data = b"".join(rng.choices(pieces, k=length))
            tokens = [tokenizer.token_bytes(token) for token in tokenizer.encode_chunk(data)]
            assert tokens == merge(data, lambda *pair, rank=rank: rank.get(pair))


def test_a_merge_at_the_far_end_of_a_chunk_can_change_its_first_token():
    letters = [chr(0x4E00 + i) for i in range(1500)]
    tokens = dict.fromkeys(BYTES + [letter.encode()[:size] for size in (2, 3) for letter in letters])
    tokens |= dict.fromkeys((letters[i] + letters[i + 1]).encode() for i in reversed(range(len(letters) - 1)))
    ranks = {token: i for i, token in enumerate(tokens)}
    tokenizer = Tokenizer.from_ranks(ranks, pattern="gpt4")
    for length in (1499, 1500):
        pairs = [(letters[i] + letters[i + 1]).encode() for i in range(length % 2, length, 2)]
        expected = [letters[0].encode()] * (length % 2) + pairs
        assert tokenizer.encode("".join(letters[:length])) == [ranks[token] for token in expected]


def test_tokens_longer_than_any_window():
    doubling = [ord("a"), ord("a"), *(token for token in range(256, 268) for _ in range(2))]
    tokenizer = Tokenizer.from_merges(doubling, pattern="gpt4")
    assert tokenizer.encode("a" * (5 * 8192 + 4096 + 3)) == [268] * 5 + [267, 256, ord("a")]


def test_chunks_that_differ_only_in_length_or_in_a_late_byte_are_cached_apart():
    tokenizer = Tokenizer.from_merges([0, 0], pattern=ONE_CHUNK)
    samples = ["\0" * n for n in range(1, 20)] + ["\0" * n + last for n in range(20) for last in "\1\2"]
    for text in samples * 2:
        assert tokenizer.decode(tokenizer.encode(text)) == text


@pytest.mark.parametrize("model", [{}, {"unk_token": "?"}, {"unk_token": "?", "fuse_unk": True}])
def test_a_byte_without_a_token_fares_as_in_tokenizers(model):
    source = document([(b"a", b"b"), (b"\xb8", b"\x99")], [b"?", b"a", b"b", b"\xb8", b"\x99"], model=model)
    ours, theirs = Tokenizer.from_json(source), tokenizers.Tokenizer.from_str(json.dumps(source))
    for text in texts("abxน", 0):
        assert ours.encode(text) == theirs.encode(text).ids


def test_ranks_that_lack_a_byte_refuse_only_the_text_that_needs_it():
    tokenizer = Tokenizer.from_ranks({b"a": 0, b"ab": 1}, pattern="gpt4")
    assert tokenizer.encode("aab") == [0, 1]
    with pytest.raises(ValueError, match="no token for the byte 0x62"):
        tokenizer.encode("abb")


@pytest.mark.parametrize("tokens", [[b"a"], [b"a", b"<unk>"]])
def test_a_model_that_refuses_a_byte_still_does_when_saved_as_json(tokens):
    from_json = Tokenizer.from_json(document([], tokens, model={"unk_token": "[absent]"}))
    from_ranks = Tokenizer.from_ranks({b"a": 0}, pattern="gpt4")
    for saved in from_json.to_json(), from_ranks.to_json():
        theirs = tokenizers.Tokenizer.from_str(json.dumps(saved))
        assert theirs.encode("aa").ids == [0, 0]
        with pytest.raises(Exception, match="not found in the vocabulary"):
            theirs.encode("ab")
        with pytest.raises(ValueError, match="no token for the byte 0x62"):
            Tokenizer.from_json(saved).encode("ab")


def merges_of_letters(letters, rng):
    """Most join whole letters. A few come before those that make the letters, and take a part of one."""
    spellings = [letter.encode() for letter in letters]
    merges = [(text[:size], text[size : size + 1]) for size in (1, 2) for text in spellings]
    for _ in range(6):
        left, right = rng.choices(spellings, k=2)
        merges.insert(0, (left[1:2], left[2:]))
        merges.insert(rng.randrange(len(letters)), (left[-rng.randint(1, 2) :], right[: rng.choice([1, 2, 2])]))
    tokens = spellings * 8
    for _ in range(250):
        merges.append(tuple(rng.choices(tokens, k=2)))
        tokens.append(b"".join(merges[-1]))
    return list(dict.fromkeys(merges))


@pytest.mark.parametrize("ignore_merges", [False, True])
def test_cutting_between_letters_that_no_token_spans_changes_no_id(ignore_merges):
    letters = "กขคงจฉชญดตถทนบปผมยรลวสเแโใไ่้๊ัิีँंगघकि"  # the first of Devanagari's share their bits with Thai's
    for seed in range(6):
        rng = random.Random(seed)
        merges = merges_of_letters(letters, rng)
        unreached = ["".join(rng.choices(letters, k=size)).encode() for size in (2, 3, 7)]
        source = document(merges, BYTES + unreached, model={"ignore_merges": ignore_merges})
        ours, theirs = Tokenizer.from_json(source), tokenizers.Tokenizer.from_str(json.dumps(source))
        assert ours.model.joined_letters is not None
        words = [token.decode(errors="ignore") for token in [*map(b"".join, merges), *unreached * 9]] + [
            *letters,
            *"a中",
        ]
        samples = ["".join(rng.choices(words, k=length)) for length in [*range(1, 9)] * 40 + [3000]] + words
        assert ours.encode_batch(samples) == [encoding.ids for encoding in theirs.encode_batch(samples)]
