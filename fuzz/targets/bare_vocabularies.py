"""The files that hold a vocabulary and little else. A zero byte parts one file of an input from the next."""

import json
from contextlib import suppress

from fuzz.targets import saved
from fuzz.targets.encoding import exercise
from leantok import Tokenizer
from tests.subword.formats.test_bare_vocabularies import PAIR, WORDS, tekken

SETTINGS = {"unk_token": {"content": "[UNK]"}, "add_bos_token": True, "added_tokens_decoder": {"900": {"content": "x"}}}


def target(*examples):
    """`examples` map the same names to contents."""

    def load(data):
        with saved(dict(zip(examples[0], data.split(b"\0"), strict=False))) as path, suppress(ValueError):
            exercise(Tokenizer.load(path))

    return load, lambda: ["\0".join(files.values()).encode() for files in examples]


def with_settings(files, *classes):
    settings = [json.dumps(SETTINGS | {"tokenizer_class": name}) for name in classes]
    return [*(files | {"tokenizer_config.json": text} for text in settings), files]


TARGETS = {
    "vocab-txt": target(*with_settings({"vocab.txt": WORDS}, "BertTokenizer", "MPNetTokenizer")),
    "vocab-merges": target(*with_settings(PAIR, "GPT2Tokenizer", "RobertaTokenizer", "Qwen2Tokenizer")),
    "tekken": target(tekken(), tekken(20, special_tokens=None, config={"version": "v3"})),
}
