"""The processor beside sentencepiece's."""

import collections
import math
import pickle
from itertools import product

import numpy as np
import pytest
import sentencepiece
from hypothesis import given, settings
from sentencepiece import sentencepiece_model_pb2 as their_pb2

import leantok.compat.sentencepiece as spm
from leantok.compat.sentencepiece import sentencepiece_model_pb2
from tests.sentencepiece_models import FLAGS, contents, peer, texts

TEXT = "There the ภาษาไทย 中文🙂"


def processor(kind, **options):
    return spm.SentencePieceProcessor(model_proto=contents(kind), **options)


@pytest.fixture(scope="module", params=FLAGS)
def twins(request):
    return processor(request.param), peer(request.param)


def outcome(call, sp):
    try:
        return call(sp)
    except (ValueError, TypeError, IndexError, RuntimeError) as error:
        return type(error)


@settings(max_examples=30)
@given(texts)
def test_every_form_of_a_result_is_sentencepieces(twins, text):
    ours, theirs = twins
    for kind in (int, str, bytes, "offset_mapping"):
        assert ours.encode(text, out_type=kind) == theirs.encode(text, out_type=kind)
    assert ours.normalize(text) == theirs.normalize(text)
    for items in (theirs.encode(text), theirs.encode(text, out_type=str)):
        for kind in (str, "offset_mapping"):
            assert ours.decode(items, out_type=kind) == theirs.decode(items, out_type=kind)


@pytest.mark.parametrize(
    "call",
    [
        lambda sp: (len(sp), sp.vocab_size(), sp.GetPieceSize(), sp.unk_id(), sp.bos_id(), sp.eos_id(), sp.pad_id()),
        lambda sp: [look(list(range(len(sp)))) for look in (sp.IdToPiece, sp.get_score, sp.is_byte, sp.IsControl)],
        lambda sp: (sp["▁"], sp.piece_to_id(["<s>", "no such", " "]), sp.is_unknown(0), sp.is_unused(np.int64(5))),
        lambda sp: sp.id_to_piece(-1),
        lambda sp: sp.piece_to_id(3),
        lambda sp: sp.Encode([TEXT, ""], add_bos=True, add_eos=True, reverse=True, num_threads=2),
        lambda sp: sp.encode_as_pieces(TEXT.encode(), emit_unk_piece=True, add_eos=True),
        lambda sp: (sp.EncodeAsIds(TEXT), sp.tokenize(TEXT), sp.encode_as_numpy(TEXT).tobytes()),
        lambda sp: sp.encode("There the", out_type="serialized_proto"),
        lambda sp: sp.encode(TEXT.encode(), out_type="offset_mapping"),
        lambda sp: sp.encode(TEXT, out_type="offset_mapping", add_bos=True),
        lambda sp: sp.encode(TEXT, out_type=float),
        lambda sp: sp.encode(None),
        lambda sp: sp.encode(TEXT, enable_sampling=True, nbest_size=1),
        lambda sp: [sp.normalize(text, with_offsets=True) for text in (" ㍻  น้ำ ", " ㍻  น้ำ ".encode(), "", b"")],
        lambda sp: (sp.decode(7), sp.decode([]), sp.DecodeIds([[], [7, 8]]), sp.decode(np.array([[7], [9]]))),
        lambda sp: (sp.decode_pieces(["▁", "▁no▁such", "<s>", "<unk>", "▁"]), sp.decode([7], out_type=bytes)),
        lambda sp: sp.decode([len(sp)]),
        lambda sp: (sp.serialized_model_proto(), pickle.loads(pickle.dumps(sp)).encode(TEXT)),
        lambda sp: sorted(sp.NBestEncodeAsPieces("There", 500)),
    ],
)
def test_each_call_gives_sentencepieces_result_or_its_error(twins, call):
    assert outcome(call, twins[0]) == outcome(call, twins[1])


def test_the_constructors_options_are_defaults_and_are_pickled():
    ours = pickle.loads(pickle.dumps(processor("unigram", out_type=str, add_bos=True)))
    assert ours.encode(TEXT) == peer("unigram").encode(TEXT, out_type=str, add_bos=True)
    assert ours.encode(TEXT, out_type=int, add_bos=False) == peer("unigram").encode(TEXT)


def test_the_best_segmentations_come_in_sentencepieces_order(sample_lines):
    ours, theirs = processor("unigram"), peer("unigram")
    for line in sample_lines[:20]:
        found, expected = (sp.nbest_encode(line, nbest_size=8) for sp in (ours, theirs))
        scores = [[sum(theirs.get_score(ids)) for ids in best] for best in (found, expected)]
        assert scores[0] == pytest.approx(scores[1])
        assert found[0] == ours.encode(line)


@pytest.mark.parametrize(("kind", "size"), [("unigram", -1), ("unigram", 3), ("bpe-symbols", -1)])
def test_samples_are_as_frequent_as_sentencepieces(kind, size):
    spm.set_random_generator_seed(1)
    draws, options = 3000, {"enable_sampling": True, "nbest_size": size, "alpha": 0.2, "num_threads": 1}
    found, expected = (
        collections.Counter(map(tuple, sp.encode(["words<sep>𠀀 in"] * draws, **options)))
        for sp in (processor(kind), peer(kind))
    )
    assert len(found) > 2
    for ids in found | expected:  # its generator cannot be seeded, so the margin is one that chance never passes
        assert abs(found[ids] - expected[ids]) <= 7 * math.sqrt(found[ids] + expected[ids])


def test_a_seed_repeats_the_samples():
    ours, runs = processor("unigram", enable_sampling=True), []
    for seed in (1, 1, 2):
        spm.SetRandomGeneratorSeed(seed)
        runs.append(ours.encode([TEXT] * 20))
    assert runs[0] == runs[1] != runs[2]


def test_a_model_loads_from_its_compiled_file_and_others_are_refused(tmp_path):
    processor("bpe").tokenizer.save(tmp_path / "x.leantok")
    assert spm.SentencePieceProcessor(tmp_path / "x.leantok").encode(TEXT) == peer("bpe").encode(TEXT)
    with pytest.raises(OSError, match=r"none\.model"):
        spm.SentencePieceProcessor(tmp_path / "none.model")
    with pytest.raises(RuntimeError, match="not a valid SentencePiece model"):
        spm.SentencePieceProcessor(model_proto=b"abc")
    with pytest.raises(RuntimeError, match="no model is loaded"):
        spm.SentencePieceProcessor().encode("a")


def test_a_proto_has_sentencepieces_fields_and_pickles(twins):
    for call in (lambda sp: sp.encode_as_proto("There the"), lambda sp: sp.DecodeIdsAsProto([300, 301])):
        ours, theirs = map(call, twins)
        assert pickle.loads(pickle.dumps(ours)).SerializeToString() == theirs.SerializeToString()
        assert [(piece.id, piece.end) for piece in ours.pieces] == [(piece.id, piece.end) for piece in theirs.pieces]


def test_a_model_is_read_and_edited_through_its_proto():
    data = contents("unigram-bytes")
    ours, theirs = sentencepiece_model_pb2.ModelProto.FromString(data), their_pb2.ModelProto.FromString(data)
    for name in ("TrainerSpec", "NormalizerSpec", "ModelProto"):
        known = getattr(their_pb2, name).DESCRIPTOR.fields_by_name
        for field in getattr(sentencepiece_model_pb2, name).DESCRIPTOR.fields:
            other = known[field.name]
            assert (field.number, field.type, field.default_value) == (other.number, other.type, other.default_value)
    for model in (ours, theirs):
        model.pieces.append(model.SentencePiece(piece="กขค", type=model.SentencePiece.USER_DEFINED))
    assert their_pb2.ModelProto.FromString(pickle.loads(pickle.dumps(ours)).SerializeToString()) == theirs
    assert spm.SentencePieceProcessor(model_proto=ours).encode("กขค")[-1] == len(ours.pieces) - 1


@pytest.mark.parametrize(("prefix", "escape", "squeeze"), list(product([None, False], repeat=3)))
def test_a_normalizer_gives_sentencepieces_text_and_offsets(prefix, escape, squeeze):
    flags = {"add_dummy_prefix": prefix, "escape_whitespaces": escape, "remove_extra_whitespaces": squeeze}
    samples = ["", " ", "  ＡＢ  ㍻\u200b the ▁x ", "ｶﾞน้ำ ▁", " ＡＢ".encode()]
    for source in ({"rule_name": "nfkc_cf"}, {"model_proto": contents("unigram-bytes")}):
        ours, theirs = (library.SentencePieceNormalizer(**source, **flags) for library in (spm, sentencepiece))
        again = spm.SentencePieceNormalizer(normalizer_spec=theirs.serialized_normalizer_spec())
        assert again.Normalize(samples) == theirs.Normalize(samples)
        assert pickle.loads(pickle.dumps(ours)).normalize(samples, True) == theirs.normalize(samples, True)


@pytest.mark.parametrize(
    ("source", "message"), [({"norm_map": [("a", "b")]}, "not supported"), ({"model_proto": b"abc"}, "not a valid")]
)
def test_a_normalizer_refuses_rules_that_it_cannot_read(source, message):
    with pytest.raises(ValueError, match=message):
        spm.SentencePieceNormalizer(**source)
