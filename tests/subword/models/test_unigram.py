"""Unigram against both of the libraries whose rules it follows."""

import json
import pickle
import random
from array import array

import pytest
import sentencepiece
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st
from sentencepiece import sentencepiece_model_pb2

from leantok import Tokenizer
from leantok.subword.description import Description
from leantok.subword.models.pieces import BYTE, CONTROL, NORMAL, UNKNOWN, UNUSED, USER_DEFINED, Piece
from leantok.subword.models.unigram.definition import from_pieces
from leantok.subword.steps.description import Step, Steps

BYTE_PIECES = [f"<0x{byte:02X}>" for byte in range(256)]
METASPACE = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True}
BYTE_LEVEL = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True, "use_regex": True}

# Few letters and few scores, so that many paths tie, or would but for rounding.
spellings = st.text("ab▁ก😀", min_size=1, max_size=4)
scores = st.sampled_from([-1.0, -2.0, -0.1, -0.30000001192092896, -9.123456954956055, -3.4635426998138428, 0.0, 30.0])
parts = st.sampled_from([*"aaabb กé😀▁", "<unk>", "<s>", "<0x61>", "a" * 300, "é" * 300, "ab" * 150])
texts = st.lists(st.lists(parts, max_size=12).map("".join), min_size=1, max_size=6)


def document(vocab, pre_tokenizer=METASPACE, special=(), normalizer=None, **model):
    flags = {"single_word": False, "lstrip": False, "rstrip": False, "normalized": False, "special": True}
    return {
        "added_tokens": [{"id": 0, "content": content, **flags} for content in special],
        "normalizer": normalizer,
        "pre_tokenizer": pre_tokenizer,
        "decoder": pre_tokenizer,
        "model": {"type": "Unigram", "unk_id": 0, "vocab": [list(piece) for piece in vocab], **model},
    }


def assert_as_tokenizers(document, samples):
    tok, peer = Tokenizer.from_json(document), tokenizers.Tokenizer.from_str(json.dumps(document))
    for text in samples:
        try:
            expected = peer.encode(text)
        except Exception:
            with pytest.raises(ValueError, match="no unknown token"):
                tok.encode(text, allowed_special="all")
            continue
        assert tok.encode(text, allowed_special="all") == expected.ids
        assert tok.encode_aligned(text, "all") == (expected.ids, expected.offsets, expected.word_ids)
        assert tok.decode(expected.ids) == peer.decode(expected.ids, skip_special_tokens=False)


def as_sentencepiece(pieces, byte_fallback=False):
    """Our tokenizer and theirs, with no normaliser."""
    proto = sentencepiece_model_pb2.ModelProto()
    for spelling, score, role in pieces:
        proto.pieces.add(piece=spelling, score=score, type=role)
    proto.trainer_spec.byte_fallback = byte_fallback
    proto.normalizer_spec.add_dummy_prefix = proto.normalizer_spec.remove_extra_whitespaces = False
    model = from_pieces(pieces, unknown=0, byte_fallback=byte_fallback, rules="sentencepiece")
    tok = Tokenizer.from_description(Description(Steps((Step("marks"),), ()), model))
    return tok, sentencepiece.SentencePieceProcessor(model_proto=proto.SerializeToString())


@settings(max_examples=80)
@given(
    st.lists(st.tuples(spellings, scores), max_size=25),
    st.sampled_from([METASPACE, {**METASPACE, "split": False}, {**METASPACE, "replacement": "b"}, None]),
    st.sampled_from([0, 0, 0, 3, None]),
    st.sampled_from([0, 200, 256]),
    st.sampled_from([(), ("<s>", "<unk>")]),
    texts,
)
def test_any_vocabulary_gives_the_ids_and_offsets_of_tokenizers(vocab, splitter, unknown, byte_count, special, samples):
    vocab = [("<unk>", 0.0), ("<s>", 0.0), ("▁", -2.0), ("ba", -1.0), *vocab]
    vocab += [(spelling, 0.0) for spelling in BYTE_PIECES[:byte_count]]
    assert_as_tokenizers(document(vocab, splitter, special, unk_id=unknown, byte_fallback=byte_count > 0), samples)


@settings(max_examples=30)
@given(st.lists(st.tuples(st.text("abĠÃ©à¸ģก", min_size=1, max_size=3), scores), max_size=25), texts)
def test_pieces_may_be_of_bytes(vocab, samples):
    assert_as_tokenizers(document([("<unk>", 0.0), *vocab], BYTE_LEVEL), samples)


@settings(max_examples=70)
@given(
    st.dictionaries(spellings, st.tuples(scores, st.sampled_from([*[NORMAL] * 6, USER_DEFINED, UNUSED, CONTROL]))),
    st.booleans(),
    texts,
)
def test_any_pieces_give_the_ids_of_sentencepiece(listed, byte_fallback, samples):
    listed |= {"▁": (-2.0, NORMAL)}
    pieces = [Piece("<unk>", 0.0, UNKNOWN), *(Piece(spelling, *rest) for spelling, rest in listed.items())]
    pieces += [Piece(spelling, 0.0, BYTE) for spelling in BYTE_PIECES if byte_fallback]
    tok, peer = as_sentencepiece(pieces, byte_fallback)
    assert [tok.encode(text) for text in samples] == [peer.encode(text) for text in samples]


@pytest.fixture(scope="module")
def close_scores():
    """Pieces whose paths differ by less than a large sum can show."""
    chance = random.Random(1)
    spelt = {"".join(chance.choices("abก▁", k=chance.randint(1, 4))) for _ in range(120)} | set("abก▁")
    return [("<unk>", 0.0), *((text, -3.1 * len(text) + chance.choice([0, 1e-3, 1e-11])) for text in sorted(spelt))]


def test_sums_round_as_each_library_rounds_them(close_scores):
    text = "".join(random.Random(2).choices("abก ", k=100_000))  # sentencepiece starts its sum again three times
    tok, peer = as_sentencepiece([Piece(*close_scores[0], UNKNOWN), *(Piece(*piece) for piece in close_scores[1:])])
    assert tok.encode(text) == peer.encode(text)
    whole = document(close_scores, {**METASPACE, "split": False, "prepend_scheme": "never"})
    assert_as_tokenizers(whole, [text[:20_000]])
    assert Tokenizer.from_json(whole).encode(text) != tok.encode(text)


def in_batches(tok, texts, size=2000):
    """The IDs with 1 after each text, and the size of the largest batch. The batches are encoded last first."""
    batches = pickle.loads(pickle.dumps(list(tok.batches(texts, size, 4, 1))))
    blocks = [tok.encode_block(batch, 4, 1) for batch in reversed(batches)]
    assert all(len(ids) == 4 * ends[-1] for ids, ends in blocks)
    return array("I", b"".join(ids for ids, _ in reversed(blocks))).tolist(), max(len(batch.data) for batch in batches)


@pytest.mark.parametrize("byte_fallback", [False, True])
@pytest.mark.parametrize("letters", ["abก", "abก ", "abกéé", "é😀"])
def test_a_long_chunk_is_cut_and_keeps_its_ids(close_scores, letters, byte_fallback):
    chance = random.Random(3)
    texts = ["".join(chance.choices([*letters, "x"], [*[20] * len(letters), 9], k=k)) for k in (60_000, 5, 9000)]
    pieces = [Piece(*close_scores[0], UNKNOWN), Piece("x", -3.3), *(Piece(*piece) for piece in close_scores[1:])]
    pieces = [piece for piece in pieces if piece.spelling != "x" or "a" in letters]
    pieces += [Piece(spelling, 0.0, BYTE) for spelling in BYTE_PIECES if byte_fallback]
    described = document([piece[:2] for piece in pieces], {**METASPACE, "split": False}, byte_fallback=byte_fallback)
    for tok in as_sentencepiece(pieces, byte_fallback)[0], Tokenizer.from_json(described):
        ids, largest = in_batches(tok, texts)
        assert ids == [number for text in texts for number in [*tok.encode(text), 1]]
        assert largest < 9000


def test_a_special_token_is_a_piece_only_where_all_are_allowed():
    vocab = [("<unk>", 0.0), ("<s>", 0.0), *((letter, -5.0) for letter in "▁<s>")]
    described = document(vocab, special=["<unk>", "<s>"], normalizer={"type": "NFKC"})
    tok = Tokenizer.from_json(described)
    for _ in range(2):  # the second time through the caches
        assert tok.encode("<s>") == tok.encode("＜s＞") == tok.encode("<s>", allowed_special=["<unk>"]) == [2, 3, 4, 5]
        assert tok.encode("＜s＞", allowed_special="all") == [2, 1]
    assert_as_tokenizers(described, ["＜s＞<s>"])


@pytest.mark.parametrize("name", ["tok.json", "tok.leantok"])
def test_a_saved_model_is_the_same(close_scores, tmp_path, name):
    described = document([*close_scores, ("a", -1.5)], special=["<unk>"], byte_fallback=False)
    tok = Tokenizer.from_json(described)
    tok.add_special_tokens(["<pad>"])
    tok.save(tmp_path / name)
    loaded = Tokenizer.load(tmp_path / name)
    assert loaded.model_type == "unigram"
    assert loaded.digest() == tok.digest()
    assert loaded.to_json()["model"] == described["model"]
    assert_as_tokenizers(loaded.to_json(), ["ab กa<pad>"])


def test_any_bytes_are_a_chunk(close_scores):
    tok = Tokenizer.from_json(document(close_scores))
    assert tok.encode_chunk(b"\x80a\xf0") == [0, tok.token_to_id("a"), 0]


@pytest.mark.parametrize(
    ("vocab", "model", "message"),
    [
        ([], {}, "empty"),
        ([("a", 0.0)], {"unk_id": 1}, "ID 1 is not in the vocabulary"),
        ([("a", "high")], {}, "not a valid tokenizer.json"),
        ([("a", -1e31)], {}, "the limit is"),
        ([("a" * 1025, 0.0)], {}, "1,025 characters"),
        ([("a", 0.0), ("<0x00>", 0.0)], {"byte_fallback": True}, "where ▁ is unknown"),
    ],
)
def test_what_cannot_be_followed_is_refused(vocab, model, message):
    with pytest.raises(ValueError, match=message):
        Tokenizer.from_json(document(vocab, **model))
