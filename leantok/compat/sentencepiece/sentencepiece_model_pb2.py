"""A `.model` as classes of the `protobuf` package, through which transformers reads one and scripts edit one.

The rarer settings of training have no name here. They are kept from parsing to serialising all the same.
"""

from leantok.compat.sentencepiece.messages import Field, message_classes

_MESSAGES = {
    "TrainerSpec": [
        Field(1, "input", "string", repeated=True),
        Field(2, "model_prefix", "string"),
        Field(3, "model_type", "TrainerSpec.ModelType", "UNIGRAM"),
        Field(4, "vocab_size", "int32", "8000"),
        Field(10, "character_coverage", "float", "0.9995"),
        Field(20, "max_sentencepiece_length", "int32", "16"),
        Field(21, "split_by_unicode_script", "bool", "true"),
        Field(22, "split_by_whitespace", "bool", "true"),
        Field(23, "split_by_number", "bool", "true"),
        Field(24, "treat_whitespace_as_suffix", "bool"),
        Field(25, "split_digits", "bool"),
        Field(26, "allow_whitespace_only_pieces", "bool"),
        Field(30, "control_symbols", "string", repeated=True),
        Field(31, "user_defined_symbols", "string", repeated=True),
        Field(35, "byte_fallback", "bool"),
        Field(40, "unk_id", "int32", "0"),
        Field(41, "bos_id", "int32", "1"),
        Field(42, "eos_id", "int32", "2"),
        Field(43, "pad_id", "int32", "-1"),
        Field(44, "unk_surface", "string", " \u2047 "),
        Field(45, "unk_piece", "string", "<unk>"),
        Field(46, "bos_piece", "string", "<s>"),
        Field(47, "eos_piece", "string", "</s>"),
        Field(48, "pad_piece", "string", "<pad>"),
    ],
    "NormalizerSpec": [
        Field(1, "name", "string"),
        Field(2, "precompiled_charsmap", "bytes"),
        Field(3, "add_dummy_prefix", "bool", "true"),
        Field(4, "remove_extra_whitespaces", "bool", "true"),
        Field(5, "escape_whitespaces", "bool", "true"),
        Field(6, "normalization_rule_tsv", "string"),
    ],
    "ModelProto": [
        Field(1, "pieces", "ModelProto.SentencePiece", repeated=True),
        Field(2, "trainer_spec", "TrainerSpec"),
        Field(3, "normalizer_spec", "NormalizerSpec"),
        Field(5, "denormalizer_spec", "NormalizerSpec"),
    ],
    "ModelProto.SentencePiece": [
        Field(1, "piece", "string"),
        Field(2, "score", "float"),
        Field(3, "type", "ModelProto.SentencePiece.Type", "NORMAL"),
    ],
}
_ENUMERATIONS: dict[str, tuple[str, ...]] = {
    "TrainerSpec.ModelType": ("UNIGRAM", "BPE", "WORD", "CHAR"),
    "ModelProto.SentencePiece.Type": ("NORMAL", "UNKNOWN", "CONTROL", "USER_DEFINED", "UNUSED", "BYTE"),
}
_CLASSES = message_classes(__name__, _MESSAGES, _ENUMERATIONS)

TrainerSpec = _CLASSES["TrainerSpec"]
NormalizerSpec = _CLASSES["NormalizerSpec"]
ModelProto = _CLASSES["ModelProto"]
