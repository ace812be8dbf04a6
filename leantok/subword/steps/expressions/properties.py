r"""Named sets of characters (`\p{...}`), as Unicode 16 has them. That is the version of all three peers."""

from __future__ import annotations

from functools import cache
from itertools import groupby

import regex

from leantok.subword.steps.expressions.tree import ANY, NOTHING, Property, Range, Set, complement, difference, union
from leantok.subword.steps.expressions.unassigned import characters

CATEGORY, SCRIPT, BINARY = "General_Category", "Script", "binary"

# Each entry lists the names of one set, the first of them being the one that is written out.
_CATEGORIES = """
    L:Letter LC:Cased_Letter Lu:Uppercase_Letter Ll:Lowercase_Letter Lt:Titlecase_Letter Lm:Modifier_Letter
    Lo:Other_Letter M:Mark:Combining_Mark Mn:Nonspacing_Mark Mc:Spacing_Mark Me:Enclosing_Mark N:Number
    Nd:Decimal_Number:Digit Nl:Letter_Number No:Other_Number P:Punctuation:Punct Pc:Connector_Punctuation
    Pd:Dash_Punctuation Ps:Open_Punctuation Pe:Close_Punctuation Pi:Initial_Punctuation Pf:Final_Punctuation
    Po:Other_Punctuation S:Symbol Sm:Math_Symbol Sc:Currency_Symbol Sk:Modifier_Symbol So:Other_Symbol Z:Separator
    Zs:Space_Separator Zl:Line_Separator Zp:Paragraph_Separator C:Other Cc:Control:Cntrl Cf:Format Co:Private_Use
    Cn:Unassigned
"""
_BINARY = """
    Alphabetic:Alpha ASCII_Hex_Digit:AHex Bidi_Control:BidiC Case_Ignorable:CI Cased Dash
    Default_Ignorable_Code_Point:DI Deprecated:Dep Diacritic:Dia Emoji Emoji_Component:EComp Emoji_Modifier:EMod
    Emoji_Modifier_Base:EBase Emoji_Presentation:EPres Extended_Pictographic:ExtPict Extender:Ext Grapheme_Base:GrBase
    Grapheme_Extend:GrExt Hex_Digit:Hex ID_Continue:IDC ID_Start:IDS Ideographic:Ideo Join_Control:JoinC
    Lowercase:Lower Math Noncharacter_Code_Point:NChar Pattern_White_Space:PatWS Quotation_Mark:QMark Radical
    Regional_Indicator:RI Sentence_Terminal:STerm Soft_Dotted:SD Terminal_Punctuation:Term Unified_Ideograph:UIdeo
    Uppercase:Upper Variation_Selector:VS White_Space:WSpace:Space XID_Continue:XIDC XID_Start:XIDS
"""

# Where later versions changed their mind about a character of Unicode 16: what a set has lost since, and gained.
_LOST = {
    **dict.fromkeys(("Ll", "LC", "Lowercase", "Cased"), "295"),
    "Extended_Pictographic": """
        2388 2600-2605 2607-2612 2614-2685 2690-2705 2708-2712 2763-2767 1F000-1F0FF 1F10D-1F10F 1F12F 1F16C-1F171
        1F1AD-1F1E5 1F201-1F20F 1F23C-1F23F 1F249-1F3FA 1F400-1F53D 1F546-1F64F 1F680-1F6FF 1F774-1F77F 1F7D5-1F7FF
        1F80C-1F80F 1F848-1F84F 1F85A-1F85F 1F888-1F88F 1F8AE-1F8FF 1F90C-1F93A 1F93C-1F945 1F947-1FAFF
    """,
}
_GAINED = {"Lo": "295", "Diacritic": "5A2 5C5 5C7 656 6E2 8D3 1D9B-1DBE"}
# The characters whose Script_Extensions have changed, with a letter of each script that they had.
_EXTENSIONS_OF_CHANGED = {"\u0320": "a\u0710", "\u1cf5": "\u0995\u0915", "\u1cf6": "\u0995\u0915"}

_STEP = 0x1000  # code points that are listed at a time
_IN_USE = (*range(0, 0x40000, _STEP), 0xE0000)  # the steps that have characters, but for the planes of private use


def loose(name: str) -> str:
    """A name as the engines compare it."""
    return name.replace(" ", "").replace("_", "").replace("-", "").lower()


def _by_name(table: str, kind: str) -> dict[str, Set]:
    entries = [entry.split(":") for entry in table.split()]
    return {loose(name): Property(names[0], kind) for names in entries for name in names}


def ranges(text: str) -> Set:
    """The set that is written as code points in hexadecimal: `30-39 5F`."""
    ends = [[chr(int(end, 16)) for end in item.split("-")] for item in text.split()]
    return union(*(Range(pair[0], pair[-1]) for pair in ends))


def set_of(members: str) -> Set:
    runs = groupby(enumerate(sorted(set(members))), lambda numbered: ord(numbered[1]) - numbered[0])
    return union(*(Range(run[0][1], run[-1][1]) for run in (list(group) for _, group in runs)))


CATEGORIES = _by_name(_CATEGORIES, CATEGORY) | {"cs": NOTHING, "surrogate": NOTHING}
NAMED = CATEGORIES | _by_name(_BINARY, BINARY)
NAMED |= {"any": ANY, "ascii": ranges("0-7F"), "assigned": complement(CATEGORIES["cn"])}

DIGIT, SPACE = NAMED["nd"], NAMED["whitespace"]
HEX_DIGIT = ranges("30-39 41-46 61-66")
ALPHANUMERIC = union(NAMED["alphabetic"], DIGIT)
BLANK = union(NAMED["zs"], ranges("9"))
WORD = union(ALPHANUMERIC, NAMED["m"], NAMED["pc"])  # each engine adds a few characters of its own


def is_known(query: str) -> bool:
    r"""Whether `regex` knows `\p{query}`."""
    try:
        return bool(regex.fullmatch(r"[\w =.:&^-]+", query) and regex.compile(rf"\p{{{query}}}"))
    except regex.error:
        return False


def script(name: str) -> Set | None:
    known = name.isalpha() and name not in ("unknown", "zzzz", "hrkt", "katakanaorhiragana")
    return Property(name.title(), SCRIPT) if known and is_known(f"{SCRIPT}={name}") else None


def script_extension(name: str) -> Set | None:
    """Oniguruma has no such property, so it is given as the script and the characters that differ."""
    plain = script(name)
    if plain is None:
        return None
    extended, own = (regex.compile(rf"\p{{{kind}={name}}}") for kind in ("Script_Extensions", SCRIPT))
    members = set(extended.findall(_in_use(assigned=True))) - _EXTENSIONS_OF_CHANGED.keys()
    members |= {changed for changed, letters in _EXTENSIONS_OF_CHANGED.items() if own.search(letters)}
    own_members = set(own.findall(_in_use(assigned=True)))
    shared = set_of("".join(own_members - members))
    return union(plain if shared == NOTHING else difference(plain, shared), set_of("".join(members - own_members)))


def block(name: str) -> Set | None:
    """fancy-regex has no blocks, so one is given as its range."""
    if not name.isalnum() or name in ("noblock", "nb") or not is_known(f"Block={name}"):
        return None
    members = regex.findall(rf"\p{{Block={name}}}", _in_use(assigned=True) + _in_use(assigned=False))
    if not members or "\ud800" <= members[0] <= "\udfff":
        return None
    return Range(min(members), max(members))


def corrections(of: Property, *, newer: bool) -> tuple[Set, Set]:
    """What to add to the set that `regex` has for a property, and what to take from it first.

    With `newer`, that includes the characters that came after Unicode 16, which makes matching much slower.
    """
    added, taken = ranges(_LOST.get(of.name, "")), ranges(_GAINED.get(of.name, ""))
    if not newer or _newer_characters() == NOTHING:
        return added, taken
    if of.name in ("C", "Cn"):
        return _newer_characters(), taken
    if of.name == "Default_Ignorable_Code_Point":  # it takes in whole ranges, assigned or not
        return added, taken
    return added, union(taken, _newer_characters())


@cache
def _newer_characters() -> Set:
    return set_of("".join(regex.findall(r"\P{Cn}+", _in_use(assigned=False))))


def _in_use(*, assigned: bool) -> str:
    return "".join(characters(start, start + _STEP, assigned=assigned) for start in _IN_USE)


@cache
def cased_characters() -> str:
    """Every character that may equal another when case is ignored."""
    return "".join(regex.findall(r"\p{Changes_When_Casemapped}+", _in_use(assigned=True)))
