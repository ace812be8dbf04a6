"""`.model` files beside sentencepiece, and what they are saved as beside their own readers."""

import json
import pickle

import pytest
import sentencepiece
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st
from sentencepiece import sentencepiece_model_pb2

from leantok import Tokenizer
from leantok.subword.formats.protobuf import field
from leantok.subword.formats.sentencepiece import parse
from leantok.subword.formats.sentencepiece_proto import Spec, write_pieces, write_spec
from leantok.subword.models.pieces import BYTE, CONTROL, NORMAL, UNKNOWN, UNUSED, USER_DEFINED, Piece
from tests import small_tokenizers, vocabularies
from tests.sentencepiece_models import FLAGS, contents, peer, texts


def load(data, folder):
    (folder / "x.model").write_bytes(data)
    return Tokenizer.load(folder / "x.model")


def model_of(pieces, **settings):
    pieces = [Piece("<unk>", 0.0, UNKNOWN), *pieces]
    return b"".join(write_pieces(pieces)) + write_spec(Spec(**settings), pieces)


@pytest.fixture(scope="module", params=FLAGS)
def twins(request, tmp_path_factory):
    return load(contents(request.param), tmp_path_factory.mktemp("model")), peer(request.param)


@given(texts)
def test_ids_are_sentencepieces(twins, text):
    assert twins[0].encode(text) == twins[1].encode(text)


@given(st.data())
def test_text_is_sentencepieces_for_any_ids(twins, data):
    ours, theirs = twins
    telling = st.sampled_from([0, 1, 2, 3, *map(theirs.piece_to_id, ["▁", "<0xE0>", "<0xB8>", "<0x81>", "<0x20>"])])
    ids = data.draw(st.lists(telling | st.integers(0, len(theirs) - 1), max_size=6))
    stream = ours.decode_stream()
    assert ours.decode(ids) == "".join(map(stream.step, ids)) + stream.finish() == theirs.decode(ids)


def test_a_model_survives_every_form_that_holds_it(twins, sample_lines, tmp_path):
    ours, theirs = twins
    ours.save(tmp_path / "x.leantok")
    for copy in (Tokenizer.load(tmp_path / "x.leantok"), pickle.loads(pickle.dumps(ours))):
        ids = copy.encode_batch(sample_lines)
        assert (ids, list(map(copy.decode, ids))) == (theirs.encode(sample_lines), theirs.decode(ids))
        copy.save(tmp_path / "again.model")
        assert (tmp_path / "again.model").read_bytes() == theirs.serialized_model_proto()


@pytest.mark.parametrize("kind", ["unigram", "bpe", "bpe-llama"])
def test_tokenizers_gives_the_same_ids_for_the_json_form(kind, sample_lines, tmp_path):
    load(contents(kind), tmp_path).save(tmp_path / "x.json")
    reference, again = tokenizers.Tokenizer.from_file(str(tmp_path / "x.json")), Tokenizer.load(tmp_path / "x.json")
    again.save(tmp_path / "again.model")
    converted = sentencepiece.SentencePieceProcessor(str(tmp_path / "again.model"))
    for line in sample_lines:
        assert reference.encode(line).ids == again.encode(line) == converted.encode(line) == peer(kind).encode(line)


def test_control_pieces_are_special_tokens(tmp_path):
    ours = load(contents("unigram-bytes"), tmp_path)
    assert ours.special_tokens == {"<unk>": 0, "<s>": 1, "</s>": 2, "<pad>": 3, "<cls>": 4}
    assert ours.encode("<cls>", allowed_special="all") == [4] != ours.encode("<cls>")


def test_tokens_added_later_are_saved_as_control_pieces(tmp_path):
    ours = load(contents("bpe"), tmp_path)
    (number,) = ours.add_special_tokens(["<|im_end|>"])
    assert ours.decode([number]) == "<|im_end|>"
    ours.save(tmp_path / "more.model")
    theirs = sentencepiece.SentencePieceProcessor(str(tmp_path / "more.model"))
    assert (theirs.id_to_piece(number), theirs.is_control(number)) == ("<|im_end|>", True)


def test_an_unused_piece_is_never_given(tmp_path):
    pieces = [Piece("▁", -1.0), Piece("a", -2.0), Piece("b", -2.0), Piece("ab", -1.0, UNUSED), Piece("abb", -3.0)]
    data = model_of(pieces)
    expected = sentencepiece.SentencePieceProcessor(model_proto=data).encode("ab abb")
    assert load(data, tmp_path).encode("ab abb") == expected == [1, 2, 3, 1, 5]


_spellings = st.text("ab▁ก", min_size=1, max_size=4)
_scores = st.sampled_from([0.0, -0.0, -1.0]) | st.integers(-40, -2).map(float)
_roles = st.sampled_from([NORMAL] * 12 + [UNUSED, USER_DEFINED, CONTROL])


@pytest.mark.parametrize("model_type", ["bpe", "unigram"])
@settings(max_examples=80)
@given(
    st.dictionaries(_spellings, st.tuples(_scores, _roles), min_size=3, max_size=25),
    st.sets(st.sampled_from("ab▁ก"), min_size=3),
    st.booleans(),
    st.lists(st.text("ab กข", max_size=14), min_size=4, max_size=4),
)
def test_any_scores_and_roles_give_sentencepieces_ids(model_type, listed, characters, byte_fallback, lines):
    """Ties, unused pieces and pieces with unknown characters are what no list of merges can hold."""
    listed = dict.fromkeys(sorted(characters), (-50.0, NORMAL)) | listed
    listed |= {"▁": (-5.0, NORMAL)} if byte_fallback else {}
    pieces = [Piece(spelling, *rest) for spelling, rest in listed.items()]
    pieces += [Piece(f"<0x{byte:02X}>", 0.0, BYTE) for byte in range(256 * byte_fallback)]
    data = model_of(pieces, model_type=model_type, byte_fallback=byte_fallback, remove_extra_whitespaces=False)
    ours, theirs = Tokenizer.from_description(parse(data)), sentencepiece.SentencePieceProcessor(model_proto=data)
    for line in [*lines, "".join(listed).replace("▁", " ")]:
        assert ours.encode(line) == ours.encode_with_offsets(line)[0] == theirs.encode(line)


def test_a_model_extended_with_pieces_of_one_score_keeps_its_ids_in_every_form(sample_lines, tmp_path):
    """As the Thai and Chinese extensions of Llama 2 were made."""
    old, donor = (list(load(contents(kind), tmp_path).model.pieces()) for kind in ("bpe-llama", "unigram"))
    known = {piece.spelling for piece in old}
    pieces = [*old[1:], *(Piece(piece.spelling, 0.0) for piece in donor if piece.spelling not in known)]
    data = model_of(pieces, model_type="bpe", byte_fallback=True)
    ours, theirs = load(data, tmp_path), sentencepiece.SentencePieceProcessor(model_proto=data)
    assert (ours.model_type, ours.model.name) == ("bpe", "scored_bpe")
    for suffix in ("leantok", "model"):
        ours.save(tmp_path / f"again.{suffix}")
        assert Tokenizer.load(tmp_path / f"again.{suffix}").encode_batch(sample_lines) == theirs.encode(sample_lines)
    nearest = tokenizers.Tokenizer.from_str(json.dumps(ours.to_json()))
    assert nearest.decode(nearest.encode("ภาษาไทย 🙂").ids) == "ภาษาไทย 🙂"


def test_user_defined_pieces_stay_whole_in_the_json_form(tmp_path):
    data = contents("bpe-llama", user_defined_symbols="<sep>,the,[1.]")
    load(data, tmp_path).save(tmp_path / "x.json")
    reference, again = tokenizers.Tokenizer.from_file(str(tmp_path / "x.json")), Tokenizer.load(tmp_path / "x.json")
    theirs = sentencepiece.SentencePieceProcessor(model_proto=data)
    for text in ("<sep>", "other<sep> the [1.][12]", " the"):
        assert reference.encode(text).ids == again.encode(text) == theirs.encode(text)


def test_a_long_text_is_cut_where_no_id_changes(twins, sample_lines):
    text = "  ".join(sample_lines)
    text *= (1 << 19) // len(text) + 1
    assert twins[0].encode(text, threads=2) == twins[1].encode(text)


def test_mistrals_model_gives_sentencepieces_ids(sample_lines):
    path = vocabularies.path("mistral").with_name("mistral_instruct_tokenizer_241114.model.v7")
    ours, theirs = Tokenizer.load(path), sentencepiece.SentencePieceProcessor(str(path))
    lines = [*sample_lines, "[REF]a[/REF] [INST]", *(" " * count + "a" + " " * count for count in range(40))]
    assert ours.encode_batch(lines) == theirs.encode(lines)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (lambda: contents("bpe", model_type="char"), "model_type char is not supported"),
        (lambda: contents("bpe", treat_whitespace_as_suffix=True), "treat_whitespace_as_suffix is not supported"),
        (lambda: model_of([]) + field(5, field(2, b"rules")), "a denormalizer is not supported"),
        (lambda: contents("bpe")[:1001], "not a valid SentencePiece model, after|no normalizer_spec"),
        (lambda: b"".join(write_pieces([Piece("<unk>", 0.0, UNKNOWN)])), "cut short"),
        (lambda: model_of([Piece("a", 0.0), Piece("a", 0.0)]), "'a' is there twice"),
        (lambda: model_of([Piece("a", float("nan"))]), "the score nan"),
        (lambda: model_of([Piece("a" * 8000, 0.0)]), "1 to 7,999 bytes"),
        (lambda: model_of([Piece("?", 0.0, UNKNOWN)]), "one unknown piece, and this has 2"),
        (lambda: model_of([Piece("<0x00>", 0.0, BYTE)], byte_fallback=True), "no piece <0x01>"),
        (lambda: model_of([Piece("a", 0.0)], charsmap=b"rules"), "rules|charsmap"),
    ],
)
def test_what_cannot_be_followed_is_refused_by_name(data, message, tmp_path):
    with pytest.raises(ValueError, match=rf"x\.model: .*({message})"):
        load(data(), tmp_path)


@pytest.mark.parametrize(
    ("style", "changes", "message"),
    [("byte_level", {}, "only Unigram, or BPE over"), ("sentencepiece", {"normalizer": {"type": "NFC"}}, "step NFC")],
)
def test_a_tokenizer_of_another_kind_is_not_saved_as_a_model(style, changes, message, tmp_path):
    ours = Tokenizer.from_json(json.loads(small_tokenizers.definition(style)) | changes)
    with pytest.raises(ValueError, match=message):
        ours.save(tmp_path / "x.model")
    assert not list(tmp_path.iterdir())


def test_pieces_of_every_size_are_written_as_protobuf_writes_them():
    pieces = [Piece("a" * size, -0.5 * size, role) for size in range(1, 300) for role in (NORMAL, CONTROL)]
    model = sentencepiece_model_pb2.ModelProto()
    for spelling, score, role in pieces:
        model.pieces.add(piece=spelling, score=score, type=None if role == NORMAL else role)
    assert b"".join(write_pieces(pieces)) == model.SerializeToString()
