"""Where the classes and functions of earlier releases are now, so that the pickles that name them still open.

A pickle names a class by its module. An old module that is gone is made on demand from this table. One whose name a
package has since taken forwards to the table through its `__getattr__`.
"""

from __future__ import annotations

from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

# For each old module, its names and the module that has each now.
MOVED: dict[str, dict[str, str]] = {
    "leantok._native.mapped": {"Tables": "leantok._runtime.mapped", "_reopen": "leantok._runtime.mapped"},
    "leantok.bpe": {},
    "leantok.bpe.overlay": {"Overlay": "leantok.subword.formats.released"},
    "leantok.bpe.steps": {
        **dict.fromkeys(["AddedToken", "Step"], "leantok.subword.steps.description"),
        "Steps": "leantok.subword.formats.released",
    },
    "leantok.bpe.tokenizer": {"Tokenizer": "leantok"},
    "leantok.bpe.training": {},
    "leantok.bpe.training.counts": {"ChunkCounts": "leantok", "count_chunks": "leantok"},
    "leantok.bpe.training.train": {"train_bpe": "leantok"},
    "leantok.bpe.vocabulary": {"Vocabulary": "leantok.subword.vocab.vocabulary"},
    "leantok.corpus.readers": {"Texts": "leantok.corpus.readers.texts", "read_texts": "leantok"},
    "leantok.corpus.sources": {"Source": "leantok.corpus.readers.sources"},
    "leantok.corpus.token_files": {"encode_files": "leantok"},
    "leantok.corpus.token_reader": {"TokenFile": "leantok"},
    "leantok.corpus.wiki": {"Article": "leantok.corpus.wiki.articles", "clean_wiki": "leantok", "read_wiki": "leantok"},
    "leantok.words.dictionary": {"Dictionary": "leantok"},
    "leantok.words.learned": {"SegmenterModel": "leantok", "train_segmenter": "leantok"},
    "leantok.words.tcc": dict.fromkeys(["tcc", "tcc_pos", "tcc_pos_array"], "leantok"),
    "leantok.words.trie": {"Trie": "leantok"},
    "leantok_train.config": {"LlamaConfig": "leantok_train", "TrainConfig": "leantok_train"},
    "leantok_train.exporting": {"export": "leantok_train"},
    "leantok_train.model": dict.fromkeys(
        ["Attention", "Block", "Linear", "Llama", "RMSNorm", "SwiGLU"], "leantok_train.model.pytorch.llama"
    ),
    "leantok_train.pipeline": {"run": "leantok_train"},
    "leantok_train.pretraining": {"fit": "leantok_train"},
    "leantok_train.sampling": {"generate": "leantok_train"},
    "leantok_train.sft_run": {"sft": "leantok_train"},
    "leantok_train.sliced": {"sliced_loss": "leantok_train"},
    "leantok_train.surgery": {"finalize_model_embeddings": "leantok_train"},
    "leantok_train.training": {"Result": "leantok_train.loop.training"},
    "leantok_train.verification": {"Verdict": "leantok_train.record.verification", "verify": "leantok_train"},
}


def find(module: str, name: str) -> object:
    """What `name` in the old `module` is today."""
    if name not in MOVED[module]:
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    return getattr(import_module(MOVED[module][name]), name)


class _Loader:
    def create_module(self, spec: ModuleSpec) -> None:
        """The usual empty module will do."""

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__getattr__"] = partial(find, module.__name__)


def spec_of(module: str) -> ModuleSpec | None:
    """How to import `module`, if it is an old one."""
    return ModuleSpec(module, _Loader(), is_package=True) if module in MOVED else None  # type: ignore[arg-type]
