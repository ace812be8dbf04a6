"""The call signatures of established tools, over the objects of leantok."""

DROP_INS = ("fugashi", "jieba", "konlpy", "MeCab", "mecab_ko", "pythainlp", "rustbpe", "sentencepiece", "tiktoken")


def install(*names: str) -> None:
    """Make a later `import name`, in any library of this process, give the drop-in for each of `names`.

    Code that has imported the original already keeps it.
    """
    from leantok.compat.aliases import serve

    if unknown := [name for name in names if name not in DROP_INS]:
        raise ValueError(f"there is no drop-in for {unknown[0]!r}; choose from {', '.join(DROP_INS)}")
    if not names:
        raise TypeError(f"install needs the name of a package to stand in for: {', '.join(DROP_INS)}")
    for name in names:
        serve(name, f"{__name__}.{name}")


def __getattr__(name: str) -> object:
    """Import a drop-in at its first use, as in `leantok.compat.jieba.lcut(text)`."""
    if name not in DROP_INS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return __import__(f"{__name__}.{name}", fromlist=["__name__"])
