"""The named patterns, and every spelling of a pattern that has a scanner. All are in tiktoken's syntax."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from leantok.subword.steps.splitters.scanners.scanner import Scanner

_CONTRACTION = "(?i:'s|'t|'re|'ve|'m|'ll|'d)"
_SPACES = r"\s*[\r\n]+|\s+(?!\S)|\s+"

_GPT2 = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
_GPT4 = r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]++[\r\n]*|\s*[\r\n]|\s+(?!\S)|\s+"
_CL100K = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+"
    r"|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
)
_LLAMA3 = _CONTRACTION + r"|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*|" + _SPACES
_QWEN = _LLAMA3.replace("{1,3}", "")


def _cased(but: str, contraction: str, digits: str, trailing: str) -> str:
    prefix = r"[^\r\n\p{L}\p{N}]?"
    capital, small = (rf"[{cased}\p{{Lm}}\p{{Lo}}\p{{M}}{but}]" for cased in (r"\p{Lu}\p{Lt}", r"\p{Ll}"))
    words = f"{prefix}{capital}*{small}+{contraction}|{prefix}{capital}+{small}*{contraction}"
    return rf"{words}|\p{{N}}{digits}| ?[^\s\p{{L}}\p{{N}}]+[{trailing}]*|{_SPACES}"


# DeepSeek's tokenizer.json has three splits, one after another, and each keeps what it does not match.
_CJK = "一-龥぀-ゟ゠-ヿ"
_SYMBOL_AND_LETTERS = r"""[!"#$%&'()*+,\-./:;<=>?@\[\\\]^_`{|}~][A-Za-z]+"""
DEEPSEEK_SPLITS = (
    r"\p{N}{1,3}",
    f"[{_CJK}]+",
    _SYMBOL_AND_LETTERS + r"|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+| ?[\p{P}\p{S}]+[\r\n]*|" + _SPACES,
)


def _deepseek() -> str:
    """One expression that finds the chunks of the three."""
    (word, symbol, control), (cjk_word, cjk_symbol, cjk_control) = (
        [f"[{kind}&&[{side}]]" for kind in (r"\p{L}\p{M}", r"\p{P}\p{S}", r"\p{C}&&\S")] for side in ("^" + _CJK, _CJK)
    )
    return (
        rf"\p{{N}}{{1,3}}|{cjk_control}?{cjk_word}+|{cjk_symbol}+|(?:{cjk_control}(?!{cjk_word}))+|"
        rf"{_SYMBOL_AND_LETTERS}|[^\r\n\p{{L}}\p{{P}}\p{{S}}\p{{N}}{_CJK}]?{word}+| ?{symbol}+[\r\n]*|"
        rf"\s*[\r\n]+|\s+(?![^\s\p{{N}}{_CJK}])|\s+|(?:{control}(?!{word}))+"
    )


# BLOOM's split keeps what it does not match too. The named pattern matches those stretches as well.
_BLOOM_SEPARATORS = r"(\s|[.,!?…。，、।۔،])"
BLOOM_SPLIT = f" ?[^{_BLOOM_SEPARATORS}]+"


ALL_MARKS = r"\p{M}"


def marked_spelling(expression: str, marks: str = ALL_MARKS) -> str:
    """One of GPT-2's or GPT-4's family, with combining marks counted as letters. For Qwen's, this gives Qwen 3.5's."""
    letters = r"\p{L}" + marks
    expression = expression.replace(r"\p{L}+", f"[{letters}]+").replace(r"\s\p{L}", rf"\s{letters}")
    return expression.replace(r"\p{L}\p{N}]?+", letters + r"\p{N}]?+")  # a possessive prefix must leave a mark alone


PATTERNS = {
    "gpt2": _GPT2,
    "gpt4": _GPT4,
    "cl100k": _CL100K,
    "o200k": _cased("", _CONTRACTION + "?", "{1,3}", r"\r\n/"),
    "llama3": _LLAMA3,
    "qwen": _QWEN,
    "marks": marked_spelling(_GPT4),
    "qwen35": marked_spelling(_QWEN),
    "tekken": _cased("", "", "", r"\r\n/"),
    "kimi": r"[\p{Han}]+|" + _cased(r"&&[^\p{Han}]", _CONTRACTION + "?", "{1,3}", r"\r\n"),
    "deepseek": _deepseek(),
    "bloom": f"{BLOOM_SPLIT}|(?:(?! [^{_BLOOM_SEPARATORS}])[{_BLOOM_SEPARATORS}])+",
}

# An expression gives "module:class" and that class's options. Those without a name are met in published files.
WITHOUT_MARKS: dict[str, tuple[str, dict[str, int]]] = {
    _GPT2: ("gpt:Gpt2", {}),
    r"'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s": ("gpt:Gpt2", {}),
    r"'(?:[sdmt]|ll|ve|re)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+": ("gpt:Gpt2", {}),
    _GPT4: ("gpt:Gpt4", {"digits": 3}),
    _GPT4.replace("{1,3}", "{1,2}"): ("gpt:Gpt4", {"digits": 2}),  # nanochat
    _CL100K: ("gpt:Gpt4", {"digits": 3, "final_space": True}),
    _LLAMA3: ("gpt:Gpt4", {"digits": 3}),
    _QWEN: ("gpt:Gpt4", {"digits": 1}),
}
SCANNERS: dict[str, tuple[str, dict[str, int]]] = {
    **WITHOUT_MARKS,
    **{marked_spelling(plain): (name, options | {"marks": True}) for plain, (name, options) in WITHOUT_MARKS.items()},
    PATTERNS["o200k"]: ("cased:Cased", {"digits": 3, "contractions": True, "slashes": True}),
    PATTERNS["tekken"]: ("cased:Cased", {"digits": 1, "contractions": False, "slashes": True}),
    PATTERNS["kimi"]: ("cased:Kimi", {}),
    PATTERNS["kimi"].replace(r"[\p{Han}]+", r"\p{Han}+"): ("cased:Kimi", {}),
    PATTERNS["deepseek"]: ("deepseek:DeepSeek", {}),
    PATTERNS["bloom"]: ("bloom:Bloom", {}),
}


def scanner_row(expression: str) -> tuple[str, dict[str, Any]] | None:
    """Its row of SCANNERS; or, for a marked spelling that lists some marks one by one, a row with those."""
    if expression in SCANNERS:
        return SCANNERS[expression]
    chosen = expression.partition(r"[\p{L}")[2].partition("]")[0]
    for plain, (name, options) in WITHOUT_MARKS.items() if chosen else ():
        if expression == marked_spelling(plain, chosen):
            from unicodedata import category

            if all(category(mark).startswith("M") for mark in chosen):
                return name, {**options, "chosen": chosen}
    return None


def scanner_for(expression: str) -> Scanner | None:
    """Only the kernel that is needed is loaded."""
    if (row := scanner_row(expression)) is None:
        return None
    name, options = row
    module, kind = name.split(":")
    return getattr(__import__(f"{__package__}.{module}", fromlist=[kind]), kind)(**options)
