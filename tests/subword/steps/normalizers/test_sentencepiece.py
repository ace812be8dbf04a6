import itertools

import pytest
import sentencepiece
from hypothesis import given, settings
from hypothesis import strategies as st
from sentencepiece.sentencepiece_model_pb2 import ModelProto

from leantok.subword.steps.description import Step
from leantok.subword.steps.normalizers.sentencepiece import SentencePieceNormalizer
from leantok.subword.steps.normalizers.standard_rules import charsmap
from tests.subword.steps.normalizers.test_normalizers import PIECES

PROTECTED = ["Ａa", "  ", "\u0301²", "\t"]


def reference(rules, flags, protected):
    model = ModelProto()
    model.pieces.add(piece="<unk>", type="UNKNOWN")
    model.pieces.add(piece="a")
    for piece in protected:
        model.pieces.add(piece=piece, type="USER_DEFINED")
    model.trainer_spec.treat_whitespace_as_suffix = "suffix" in flags
    model.normalizer_spec.precompiled_charsmap = bytes(rules)
    model.normalizer_spec.add_dummy_prefix = "prefix" in flags or "suffix" in flags
    model.normalizer_spec.remove_extra_whitespaces = "squeeze" in flags
    return sentencepiece.SentencePieceProcessor(model_proto=model.SerializeToString())


@pytest.mark.parametrize(
    ("name", "space", "squeeze", "protected"),
    list(itertools.product(["identity", "nmt_nfkc_cf"], ["", "prefix", "suffix"], ["", "squeeze"], [[], PROTECTED])),
)
def test_the_text_is_sentencepieces(name, space, squeeze, protected):
    rules, flags = charsmap(name), f"escape {space} {squeeze}"
    ours = SentencePieceNormalizer(Step("sentencepiece", "\0".join(protected), flags, rules))
    theirs = reference(rules, flags, protected)
    pieces = st.sampled_from(PIECES) | st.sampled_from([*PROTECTED, " ", "▁", "a"])

    @settings(max_examples=20)
    @given(st.lists(st.lists(pieces, max_size=6).map("".join), min_size=10, max_size=10))
    def check(texts):
        assert [ours.apply(text).replace(" ", "▁") for text in texts] == list(map(theirs.normalize, texts))

    check()
