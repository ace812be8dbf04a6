"""The templates that supply words to a sentence, in five Wikipedias. `templates.py` explains the patterns."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

Arguments = Mapping[str, str]  # by name, and by position from "1"
Meaning = str | Callable[[Arguments], str]

_NUMBER = re.compile(r"([-−+]?)([0-9]{1,30})(\.[0-9]+)?")
_RANGE_SIGNS = {"-": "–", "–": "–", "to(-)": "–", "and(-)": " and ", "x": " × ", "×": " × ", "+/-": " ± "}
_RANGE_WORDS = ("to", "and", "or", "by")
_UNITS = {
    "C": "°C", "F": "°F", "C-change": "°C", "F-change": "°F", "km2": "km²", "m2": "m²", "cm2": "cm²", "km3": "km³",
    "m3": "m³", "cm3": "cm³", "m3/s": "m³/s", "sqmi": "sq mi", "sqft": "sq ft", "cuft": "cu ft", "kph": "km/h",
}  # fmt: skip


def _grouped(number: str) -> str:
    parts = _NUMBER.fullmatch(number)
    return f"{parts[1]}{int(parts[2]):,}{parts[3] or ''}" if parts and parts[2][0] != "0" else number


def _format_number(arguments: Arguments) -> str:
    number, option = arguments.get("1", "").strip(), arguments.get("2", "").strip()
    return number.replace(",", "") if option in ("R", "NOSEP") else _grouped(number)


def _measure(arguments: Arguments) -> str:
    """The value and unit of `{{convert}}` as the author gave them: 5|km, 5|to|7|km or 6|ft|2|in."""
    text, position = "", 1
    while value := arguments.get(str(position), "").strip():
        word = arguments.get(str(position + 1), "").strip()
        if position > 1 and not (word and value[-1].isdigit()):
            break  # the unit or the precision to convert to
        if word in _RANGE_SIGNS:
            text += _grouped(value) + _RANGE_SIGNS[word]
        else:
            text += f"{_grouped(value)} {word if word in _RANGE_WORDS else _UNITS.get(word, word)} "
        position += 2
    return text.strip()


def _fraction(arguments: Arguments) -> str:
    match [arguments[position].strip() for position in "123" if position in arguments]:
        case [whole, numerator, denominator]:
            return f"{whole} {numerator}⁄{denominator}"
        case [numerator, denominator]:
            return f"{numerator}⁄{denominator}"
        case parts:
            return "1⁄" + "".join(parts)


def _interlanguage_link(arguments: Arguments) -> str:
    """Its older form has the language first: ill|de|Title, where today's is ill|Title|de."""
    first, second = (arguments.get(position, "").strip() for position in "12")
    language_first = re.fullmatch("[a-z]{2}", first) and not re.fullmatch("[a-z]{0,3}", second)
    return arguments.get("lt") or arguments.get("label") or (second if language_first else first)


def _pronunciation(arguments: Arguments) -> str:
    """IPA|text, or IPA|language|text."""
    first = arguments.get("1", "")
    return arguments["2"] if "2" in arguments and re.fullmatch("[a-z]{2,3}", first) else first


# Names are in lower case, with "|" between them. One that ends in "-" stands for all that go on from there.
_TABLE: dict[str, Meaning] = {
    # Numbers and signs
    "formatnum": _format_number,
    "convert|cvt|แปลง|แปลงหน่วย|단위 변환|단위변환|单位转换|單位轉換|単位変換": _measure,
    "frac|sfrac|fraction|分数|分數|분수|เศษส่วน": _fraction,
    "val": "{1}[±{2}][×10^{e}][ {u|ul}]",
    "e": "×10^{1}",
    "chem|chem2|linktext|ipac-en": "{all}",
    "ndash|en dash|--": "–",
    "mdash|mdashb|em dash|—": "—",
    "snd|spnd|spaced ndash|spaced en dash|sndash": " – ",
    "nbsp|spaces|space|thinsp|sp": " ",
    "·|dot|middot": " · ",
    "•|bull": " • ",
    "=": "=",
    "!|pipe": "|",
    "'|`": "'",
    "'s": "'s",
    "' \"": "'\"",
    "\" '": "\"'",
    '-"': '"',
    "eqm": "⇌",
    "circa|c.|c": "c.[ {1}]",
    "us$|usd": "US${1}",
    "as of": "as of {1}",
    "angbr|angle bracket|vr": "⟨{1}⟩",
    "hms": "HMS {1}",
    "uss": "USS {1}",
    # Styles, and notes on a stretch of text
    "nowrap|nobr|nobreak|small|smaller|big|larger|large|midsize|sup|sub|em|strong|var|math|mvar|code|nobold|noitalic"
    "|unicode|sc|smallcaps|small caps|abbr|tooltip|u|underline|keypress|railgauge|flag|flagcountry|vanchor"
    "|visible anchor|sic|typo|not a typo|citation needed span|cn span|jis2004フォント|補助漢字フォント|拡張漢字"
    "|要出典範囲|独自研究範囲|いつ範囲|誰範囲|誰範囲2|要検証範囲|疑問点範囲|要追加記述範囲|要ページ番号範囲|太字|小文字"
    "|专名号|專名號|书名号|書名號|不换行|不換行|僻字|小|ไม่ตัด|ไม่ตัดคำ|เล็ก|ตัวเล็ก|เทา"
    "|줄바꿈 금지|줄바꿈금지|작게|크게": "{text|1}",
    "color|colour|font color|fontcolor|fontsize|resize|script|色|색|글씨 색|สี": "{last}",
    "quote|blockquote|quotation|cquote|bquote|引用|인용문|인용문2|คำพูด": "\n{text|quote|1}\n",
    "ilq": "「{1}」",
    # Words in other languages
    "lang|rtl-lang|langx|llang|언어|ภาษา": "{text|2}",
    "langwithname|rtl-langwithname": "[{2}: {3}]",
    "lang-|lj|ar|de|el|en|es|fr|it|ja|ko|la|pt|ru|th|한자|漢字|일본어|중국어|영어": "{text|1|c|s|t}",
    "zh|lang-zh|chinese|zh-|จีน": "{c|s|t|1}",
    "korean|ko-hhrm|เกาหลี": "{hangul|1|hanja}",
    "transl|transliteration|tlit": "{last}",
    "ipa": _pronunciation,
    "ipa2|ipa-": "{1}",
    "nihongo|nihongo3|ญี่ปุ่น|jpn": "{1|2}[{?1} ({2}[, {3}])]",
    "nihongo2": "{1}",
    "読み仮名|読み仮名 ruby不使用|よみがな": "{1}[（{2}）]",
    "ruby|ruby-|ルビ|注音|루비": "{1}",
    # Links to articles that only another language has
    "ill|ill2|illm|interlanguage link|interlanguage link multi"
    "|仮リンク|임시링크|임시 링크|ลิงก์ข้ามภาษา": _interlanguage_link,
    "link-|le|ilh|internal link helper/en": "{3|1}",
    "tsl|translink": "{4|3|2}",
    "interlang": "{3|2}",
    "日本語版にない記事リンク": "{label|1}",
}
INLINE_TEMPLATES = {name: meaning for names, meaning in _TABLE.items() for name in names.split("|")}
