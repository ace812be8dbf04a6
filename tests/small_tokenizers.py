"""Small `tokenizers` vocabularies of each style, trained on our own sample, for tests that change them."""

import functools
import json

import pytest

from tests.conftest import SAMPLE

STYLES = ("byte_level", "roberta", "sentencepiece")


@functools.cache
def definition(style):
    """The text of a tokenizer.json."""
    tk = pytest.importorskip("tokenizers")
    lines = SAMPLE.read_text(encoding="utf-8").splitlines(keepends=True)
    if style == "sentencepiece":
        tokenizer = tk.Tokenizer(tk.models.BPE(unk_token="<unk>", byte_fallback=True, fuse_unk=True))
        tokenizer.pre_tokenizer = tk.pre_tokenizers.Metaspace(prepend_scheme="first")
        special = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256))]
        trainer = tk.trainers.BpeTrainer(
            vocab_size=900, special_tokens=special, limit_alphabet=300, show_progress=False
        )
        tokenizer.train_from_iterator(lines, trainer)
        tokenizer.pre_tokenizer = tk.pre_tokenizers.Metaspace(prepend_scheme="first", split=False)
        steps = [tk.decoders.Replace("\u2581", " "), tk.decoders.ByteFallback(), tk.decoders.Fuse()]
        tokenizer.decoder = tk.decoders.Sequence([*steps, tk.decoders.Strip(" ", 1, 0)])
        tokenizer.post_processor = tk.processors.TemplateProcessing("<s> $A", "<s> $A <s>:1 $B:1", [("<s>", 1)])
        config = json.loads(tokenizer.to_str())
        del config["added_tokens"][3:]
        return json.dumps(config)

    tokenizer = tk.Tokenizer(tk.models.BPE())
    tokenizer.pre_tokenizer = tk.pre_tokenizers.ByteLevel(add_prefix_space=style == "roberta")
    tokenizer.decoder = tk.decoders.ByteLevel()
    special = ["<s>", "</s>", "<pad>"] if style == "roberta" else ["<|endoftext|>"]
    alphabet = tk.pre_tokenizers.ByteLevel.alphabet()
    trainer = tk.trainers.BpeTrainer(
        vocab_size=601, special_tokens=special, initial_alphabet=alphabet, show_progress=False
    )
    tokenizer.train_from_iterator(lines, trainer)
    if style == "roberta":
        tokenizer.post_processor = tk.processors.RobertaProcessing(("</s>", 1), ("<s>", 0))
        tokenizer.add_special_tokens([tk.AddedToken("<mask>", lstrip=True, special=True)])
    return tokenizer.to_str()


SETTINGS = {
    "byte_level": {"eos_token": "<|endoftext|>"},
    "roberta": {"bos_token": "<s>", "eos_token": "</s>", "pad_token": "<pad>", "mask_token": "<mask>"},
    "sentencepiece": {"bos_token": "<s>", "eos_token": "</s>", "unk_token": "<unk>"},
}


def in_transformers(style, **settings):
    transformers, tk = pytest.importorskip("transformers"), pytest.importorskip("tokenizers")
    backend = tk.Tokenizer.from_str(definition(style))
    return transformers.TokenizersBackend(tokenizer_object=backend, **SETTINGS[style] | settings)


def in_leantok(style, folder):
    from leantok import Tokenizer

    (folder / "tokenizer.json").write_text(definition(style), encoding="utf-8")
    (folder / "tokenizer_config.json").write_text(json.dumps(SETTINGS[style]), encoding="utf-8")
    return Tokenizer.load(folder)
