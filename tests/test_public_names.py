"""Released names, arguments and flags keep working: every line of public_names.txt must still hold.

`python -m tests.test_public_names` prints today's list, for adding to that file.
"""

import argparse
import importlib
import inspect
from pathlib import Path

import leantok.cli
import leantok_train.cli

MODULES = ["leantok", "leantok.chat", "leantok.hf", "leantok_train"]
DROP_INS = {
    "leantok.compat.jieba": "cut lcut cut_for_search lcut_for_search tokenize add_word del_word suggest_freq "
    "load_userdict set_dictionary Tokenizer",
    "leantok.compat.pythainlp": "word_tokenize Tokenizer Trie dict_trie thai_words",
    "leantok.compat.rustbpe": "Tokenizer",
    "leantok.compat.tiktoken": "Encoding",
}


def arguments(value):
    """Each argument, with its place if it may be positional, and its default."""
    try:
        parameters = [p for p in inspect.signature(value).parameters.values() if p.name != "self"]
    except (TypeError, ValueError):  # a property, or a native class
        return
    for place, parameter in enumerate(parameters):
        if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            position = "" if parameter.kind is parameter.KEYWORD_ONLY else f"{place}:"
            plain = isinstance(parameter.default, str | int | float | tuple | None)
            yield f"{position}{parameter.name}" + (f"={parameter.default!r}".replace(" ", "") if plain else "")


def public_names():
    """Each name with its arguments, and each command with its flags."""
    modules = {name: importlib.import_module(name).__all__ for name in MODULES}
    for module, names in (modules | {module: names.split() for module, names in DROP_INS.items()}).items():
        for name in sorted(names):
            value = getattr(importlib.import_module(module), name)
            yield f"{module}.{name}", list(arguments(value))
            for member in sorted(vars(value)) if inspect.isclass(value) else ():
                if not member.startswith("_"):
                    yield f"{module}.{name}.{member}", list(arguments(getattr(value, member)))
    for program, package in (("leantok", leantok.cli), ("leantok-train", leantok_train.cli)):
        for command in package.COMMANDS:
            parser = argparse.ArgumentParser(add_help=False)
            importlib.import_module(f"{package.__name__}.{command.replace('-', '_')}").add_arguments(parser)
            yield f"{program}/{command}", [flag for action in parser._actions for flag in action.option_strings]


def test_nothing_released_has_gone_or_changed():
    today = dict(public_names())
    for line in Path(__file__).with_name("public_names.txt").read_text(encoding="utf-8").splitlines():
        name, *details = line.split()
        assert set(details) <= set(today[name]), name


if __name__ == "__main__":
    for name, details in public_names():
        print(name, *details)
