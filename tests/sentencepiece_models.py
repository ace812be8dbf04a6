"""Small SentencePiece models of each kind, which sentencepiece trains on our own sample."""

import functools
import io

import sentencepiece
from hypothesis import strategies as st

from tests.conftest import SAMPLE

_SYMBOLS = {"user_defined_symbols": ["<sep>", "ＡＢ", "the", "\n"], "control_symbols": ["<cls>"], "pad_id": 3}
_VERBATIM = {"normalization_rule_name": "identity", "remove_extra_whitespaces": False}
FLAGS = {
    "unigram": {},
    "unigram-bytes": {"byte_fallback": True, "add_dummy_prefix": False, **_SYMBOLS},
    "unigram-phrases": {"split_by_whitespace": False, "unk_id": 2, "eos_id": 0, "unk_surface": "?", **_VERBATIM},
    "bpe": {"model_type": "bpe", "normalization_rule_name": "nmt_nfkc_cf"},
    "bpe-llama": {"model_type": "bpe", "byte_fallback": True, "allow_whitespace_only_pieces": True, **_VERBATIM},
    "bpe-symbols": {"model_type": "bpe", "byte_fallback": True, **_SYMBOLS},
}
_WORDS = [
    "the",
    "There",
    " ",
    "  ",
    "\n",
    "\t",
    "▁",
    "ภาษาไทย",
    "น้ำ",
    "中文",
    "🙂",
    "𠀀",
    "e\u0301",
    "ＡＢ",
    "㍻",
    "12",
]
texts = st.lists(st.sampled_from([*_WORDS, "<sep>", "<cls>", "<s>", "<unk>", "<0x41>", "\u200b"]), max_size=8).map(
    "".join
)


@functools.cache
def contents(kind, **flags):
    model = io.BytesIO()
    lines = SAMPLE.read_text(encoding="utf-8").splitlines()
    flags = {"vocab_size": 900, "character_coverage": 0.98, "hard_vocab_limit": False, **FLAGS[kind], **flags}
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(lines), model_writer=model, num_threads=1, minloglevel=2, **flags
    )
    return model.getvalue()


@functools.cache
def peer(kind):
    return sentencepiece.SentencePieceProcessor(model_proto=contents(kind))
