"""The call signatures of established tools, over the objects of leantok."""


def __getattr__(name: str) -> object:
    """Import a drop-in at its first use, as in `leantok.compat.jieba.lcut(text)`."""
    if name not in ("jieba", "pythainlp", "rustbpe", "tiktoken"):
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return __import__(f"{__name__}.{name}", fromlist=["__name__"])
