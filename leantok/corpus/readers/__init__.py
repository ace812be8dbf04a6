"""Documents from files: one reader for each input format."""


def __getattr__(name: str) -> object:
    from leantok._moved import find  # this was once a module, which old pickles name

    return find(__name__, name)
