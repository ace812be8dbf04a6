"""MediaWiki's language conversion markup, `-{flags|rules}-`, as it reads with no variant chosen."""

from __future__ import annotations

import re

_CODE = r"(?:zh|gan|wuu|sr|kk|ku|shi|tg|uz|iu|crh)(?:-[a-z]{2,8})?"
_BETWEEN_RULES = re.compile(rf";(?=(?:[^;]*=>)?\s*{_CODE}\s*:|\s*$)", re.IGNORECASE)
_RULE = re.compile(rf"\s*{_CODE}\s*:(.*)", re.IGNORECASE | re.DOTALL)
_SILENT_FLAGS = {"H", "T", "-"}  # they add a rule, set the title or remove a rule
_NAMES = {
    "zh": "不转换",
    "zh-hans": "简体",
    "zh-hant": "繁體",
    "zh-cn": "大陆",
    "zh-tw": "臺灣",
    "zh-hk": "香港",
    "zh-mo": "澳門",
    "zh-sg": "新加坡",
    "zh-my": "大马",
}


def variant_text(markup: str) -> str:
    """What a reader sees of `markup`, the text between `-{` and `}-`: of several spellings, the first."""
    head, bar, rules = markup.partition("|")
    flags, rules = ({flag.strip() for flag in head.split(";")}, rules) if bar else (set(), head)
    if "R" in flags:  # raw
        return rules
    if "N" in flags:  # the name of a variant
        return _NAMES.get(rules.strip().lower(), "")
    if flags & _SILENT_FLAGS and not flags & {"A", "D"}:
        return ""
    matches = (_RULE.match(rule) or _RULE.match(rule.partition("=>")[2]) for rule in _BETWEEN_RULES.split(rules))
    spellings = [match[1].strip() for match in matches if match]
    if not spellings:
        return rules
    return "；".join(spellings) if "D" in flags else next(filter(None, spellings), "")  # D describes the whole rule
