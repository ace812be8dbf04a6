"""The trainer beside sentencepiece's, and its models in sentencepiece."""

import io

import pytest
import sentencepiece

import leantok.compat.sentencepiece as spm

SYMBOLS = {"user_defined_symbols": ["<sep>", "the", "\n"], "control_symbols": "<cls>,<mask>", "pad_id": 3}
MOVED = {"unk_id": 2, "eos_id": 0, "bos_id": -1, "unk_piece": "[UNK]", "unk_surface": "?"}
VERBATIM = {"normalization_rule_name": "identity", "remove_extra_whitespaces": False, "add_dummy_prefix": False}


def trained(library, lines, **flags):
    model = io.BytesIO()
    flags = {"vocab_size": 500, "character_coverage": 0.98, "minloglevel": 2, "num_threads": 1, **flags}
    library.SentencePieceTrainer.train(sentence_iterator=iter(lines), model_writer=model, **flags)
    return sentencepiece.SentencePieceProcessor(model_proto=model.getvalue())


def reserved(sp):
    pieces = enumerate(sp.id_to_piece(list(range(len(sp)))))
    return [(n, piece, sp.is_control(n)) for n, piece in pieces if piece in ("the", "\n", "[UNK]") or piece[-1] == ">"]


@pytest.mark.parametrize("model_type", ["unigram", "bpe"])
@pytest.mark.parametrize(
    "flags", [{}, SYMBOLS, MOVED, VERBATIM | {"byte_fallback": True, "split_digits": True, "vocab_size": 750}]
)
def test_a_model_has_sentencepieces_layout_and_compresses_as_well(sample_lines, model_type, flags):
    lines = [line.rstrip("\n") for line in sample_lines]
    ours, theirs = (trained(library, lines, model_type=model_type, **flags) for library in (spm, sentencepiece))
    assert (len(ours), reserved(ours)) == (len(theirs), reserved(theirs))
    text = " Ａ  the𠀀 "
    assert ours.decode(ours.encode(text)) == theirs.decode(theirs.encode(text))
    assert sum(map(len, ours.encode(lines))) < 1.03 * sum(map(len, theirs.encode(lines)))
    assert spm.SentencePieceProcessor(model_proto=ours.serialized_model_proto()).encode(lines) == ours.encode(lines)


@pytest.mark.parametrize("model_type", ["unigram", "bpe"])
def test_a_string_of_flags_writes_the_model_and_its_vocabulary(sample_path, tmp_path, model_type):
    flags = f"--model_type={model_type} --vocab_size=800 --character_coverage=0.98 --max_sentencepiece_length=3"
    spm.SentencePieceTrainer.Train(f"--input={sample_path} --model_prefix={tmp_path}/m {flags}")
    pieces = sentencepiece.SentencePieceProcessor(str(tmp_path / "m.model")).id_to_piece(list(range(800)))
    assert [line.split("\t")[0] for line in (tmp_path / "m.vocab").read_text("utf-8").splitlines()] == pieces
    assert max(map(len, pieces[3:])) == 3


def test_a_space_as_a_symbol_leaves_the_mark_its_piece(sample_lines):
    sp = trained(spm, sample_lines, user_defined_symbols=[" ", "\t"])
    assert sp.decode(sp.encode("a\tthe a")) == "a\tthe a"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"model_type": "char"}, "model_type='char' is not supported"),
        ({"input_sentence_size": 1000}, "input_sentence_size=1000 is not supported"),
        ({"normalization_rule_tsv": "x.tsv"}, "normalization_rule_tsv is not supported"),
        (VERBATIM | {"allow_whitespace_only_pieces": True}, "allow_whitespace_only_pieces is not supported"),
        ({"byte_fallback": "perhaps"}, "byte_fallback cannot have the value 'perhaps'"),
        ({"vocab_size": 90_000}, "ran out of pieces"),
        ({"vocab_size": 90_000, "model_type": "bpe"}, "ran out of pairs"),
        ({"vocab_size": 20, "model_type": "bpe"}, "vocab_size must be at least"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(sample_lines, flags, message):
    with pytest.raises(ValueError, match=message):
        trained(spm, sample_lines, **flags)
