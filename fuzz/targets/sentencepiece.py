"""A SentencePiece `.model` is refused with a ValueError, or it encodes, samples, decodes and is written again."""

from leantok.compat.sentencepiece.model import Model
from leantok.subword.formats.sentencepiece_proto import Spec, write_pieces, write_spec
from leantok.subword.models.pieces import BYTE, CONTROL, UNKNOWN, UNUSED, USER_DEFINED, Piece

TEXT = " ab  abb<x> น้ำ中文🙂 \u2581"
PIECES = [
    *(Piece("<unk>", 0.0, UNKNOWN), Piece("<s>", 0.0, CONTROL), Piece("<x>", 0.0, USER_DEFINED)),
    *(
        Piece(spelling, -1.0 - rank)
        for rank, spelling in enumerate(["ab", "\u2581ab", "น้", "a", "b", "น", "้", "\u2581"])
    ),
]
BYTES = [Piece(f"<0x{byte:02X}>", 0.0, BYTE) for byte in range(256)]


def load(data):
    try:
        model = Model.parse(data)
    except ValueError:
        return
    ids = model.tokenizer.encode(TEXT)
    assert ids == Model.parse(model.serialize()).tokenizer.encode(TEXT)
    model.decode(ids)
    assert model.sample(TEXT, -1, 0.5).ends[-1] == len(model.normalizer.normalize(TEXT))


def seeds():
    models = [
        ([*PIECES, Piece("bb", -1.0, UNUSED)], Spec()),
        (PIECES, Spec("bpe", remove_extra_whitespaces=False)),
        ([*PIECES, *BYTES], Spec(byte_fallback=True, add_dummy_prefix=False)),
    ]
    return [b"".join(write_pieces(pieces)) + write_spec(spec, pieces) for pieces, spec in models]


TARGETS = {"sentencepiece": (load, seeds)}
