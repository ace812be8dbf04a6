"""The real jieba, without its cache file and without the state that its tokenizers share."""

from functools import cache

import jieba
import pytest


@cache
def default_tables():
    return jieba.Tokenizer.gen_pfdict(jieba.Tokenizer().get_dict_file())


def real_jieba(path=None):
    """A new tokenizer, of the default dictionary or the one at `path`."""
    tokenizer = jieba.Tokenizer(path)
    frequencies, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file()) if path else default_tables()
    tokenizer.FREQ, tokenizer.initialized = dict(frequencies), True
    return tokenizer


@pytest.fixture(autouse=True)
def forget_deleted_words():
    """jieba keeps them in one set for all its tokenizers. Import this wherever a test deletes one."""
    yield
    jieba.finalseg.Force_Split_Words.clear()
