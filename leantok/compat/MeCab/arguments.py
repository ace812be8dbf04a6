"""MeCab's command line, and the `mecabrc` file behind it, as settings."""

from __future__ import annotations

import getopt
import os
from collections.abc import Sequence

from leantok.words.mecab.settings import DEFAULT_MAX_GROUP, Settings

# fmt: off
WITH_VALUE = {
    "r": "rcfile", "d": "dicdir", "u": "userdic", "O": "output-format-type", "M": "max-grouping-size",
    "F": "node-format", "U": "unk-format", "B": "bos-format", "E": "eos-format", "x": "unk-feature",
    "N": "nbest", "l": "lattice-level",
    # These change nothing in the best path or in what a tagger returns.
    "S": "eon-format", "b": "input-buffer-size", "t": "theta", "c": "cost-factor",
}
SWITCHES = {"C": "allocate-sentence", "a": "all-morphs", "p": "partial", "m": "marginal"}
# fmt: on
NODE_FORMAT, EOS_FORMAT = r"%m\t%H\n", r"EOS\n"
# In MeCab an option that has a default can be changed only on the command line: a file's value comes too late.
DEFAULTS = {
    "max-grouping-size": str(DEFAULT_MAX_GROUP),
    "node-format": NODE_FORMAT,
    "unk-format": NODE_FORMAT,
    "bos-format": "",
    "eos-format": EOS_FORMAT,
}
SYSTEM_RC_FILES = ("/usr/local/etc/mecabrc", "/etc/mecabrc")


def read_arguments(arguments: Sequence[str]) -> tuple[str, Settings]:
    """The dictionary's folder, and all the settings but those of its dicrc."""
    given = _options(arguments)
    if given.get("nbest", "1") != "1" or given.get("lattice-level", "0") not in ("0", "1"):
        raise ValueError("nbest, lattice-level: leantok gives only the one best path through the whole text")
    settings = Settings()
    for key, value in (DEFAULTS | given).items():
        settings.add(key, value, "the arguments")
    rc_file = given.get("rcfile") or _usual_rc_file()
    if rc_file:
        with open(rc_file, "rb") as file:
            settings.read(file.read(), rc_file)
    folder = settings.values.get("dicdir", "").replace("$(rcpath)", os.path.dirname(rc_file) or ".")
    if not folder:
        raise ValueError("no dictionary: name its folder with -d, as in ipadic.MECAB_ARGS, or install unidic-lite")
    if os.path.isfile(folder):
        raise ValueError(f"{folder}: -d takes the folder of a MeCab dictionary, not a file")
    return folder, settings


def _options(arguments: Sequence[str]) -> dict[str, str]:
    """The value of each option, by its long name. Of two, the later counts."""
    letters = "".join(f"{letter}:" for letter in WITH_VALUE) + "".join(SWITCHES)
    names = [*(f"{name}=" for name in WITH_VALUE.values()), *SWITCHES.values()]
    try:
        options, _ = getopt.gnu_getopt(list(arguments), letters, names)  # a tagger of MeCab's ignores the rest too
    except getopt.GetoptError as error:
        raise ValueError(error.msg) from None
    named = (((WITH_VALUE | SWITCHES).get(flag[1:], flag[2:]), value) for flag, value in options)
    return {name: "1" if name in SWITCHES.values() else value for name, value in named}


def _usual_rc_file() -> str:
    places = os.path.expanduser("~/.mecabrc"), os.environ.get("MECABRC", ""), *SYSTEM_RC_FILES
    return next(filter(os.path.isfile, places), "")
