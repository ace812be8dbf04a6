"""KoNLPy's `tag.Mecab`. Its other taggers are Java programs with dictionaries of their own, and are not here."""

from leantok.compat.konlpy import tag

__all__ = ["tag"]
