"""The rules of Thai Character Clusters, compiled into the transducers that leantok/words/thai/tcc.pxd runs.

The rules are those of Theeramunkong et al. (2000), in the two versions that PyThaiNLP applies. The first rule that
matches makes a cluster; if none does, one character is a cluster. Every rule is finite, so the characters read since
the last certain boundary are all the state there is, and equivalent states are merged.
"""

from functools import cache
from itertools import product
from pathlib import Path

from tables._code_points import c_array

OUTPUT = "thai_clusters.h"
SOURCES = ["tables/_code_points.py"]

Shape = tuple[frozenset[str], ...]  # the characters allowed at each place
State = tuple[int, ...]  # for each undecided character, a bit for each way that a cluster from it could match
Move = tuple[State, int]  # the next state; a bit for each boundary found, counted back from the last


def span(first: str, last: str) -> str:
    return "".join(map(chr, range(ord(first), ord(last) + 1)))


END, OTHER = "$", "_"
SYMBOLS = [*span("\u0e00", "\u0e7f"), OTHER, END, "|"]
THAI_BLOCK = 0x0E00
SETS = {
    "C": span("ก", "ฮ"),  # a consonant
    "T": span("\u0e48", "\u0e4b"),  # a tone mark
    "L": span("เ", "ไ"),  # a vowel written before its consonant
    "V": span("ะ", "\u0e39"),  # a vowel written after, above or below it
}
# A rule lists its places. A place is a set above or the characters it allows; "?" makes it optional. K is an optional
# silenced ending, and N one too, unless the next syllable or the end of the text follows. Rules that an earlier one
# always pre-empts are left out.
LEADING_E = "เ C ็ C K, เ C C T? า ะ K, เ C C ี T? ย ะ K, เ C C ี T? ย N"
NEWMM_RULES = f"""
    {LEADING_E}, เ C C ็ C K, เ C ิ C ์ C K, เ C ิ T? C K, เ C ี T? ย ะ? K, เ C ื T? อ ะ? K, เ C ิีุู T? ย N, เ C T? า? ะ? K,
    C ั T? ว ะ K, C ัื T? C ุิะ? K, C ิุู ์, C V T? K, C ร ร C ์, C ็, C T? ะาำ? K,
    แ C ็ C, แ C C ์, แ C T? ะ, แ C C ็ C, แ C C C ์, โ C T? ะ, L C T?
"""
CLASSIC_RULES = f"""
    C ั T C, C ั,
    {LEADING_E}, เ C ิีุู T? ย N, เ C C ็ C K, เ C ิ C ์ C K, เ C ิ T? C K, เ C ี T? ย ะ? K, เ C ื T? อ ะ K, เ C ื,
    เ C T? า? ะ? K, C ึื T? C K, C V T? K, C ร ร C ์, C ็, C T? ะาำ? K,
    แ C ็ C K, แ C C ์ K, แ C T? ะ K, แ C C ็ C K, แ C C C ์ K, โ C T? ะ K, L C T? K
"""
NEWMM_SILENCED = "C C? ิุู? ์"
CLASSIC_SILENCED = "C C? ิุู|? ์"  # PyThaiNLP's has the bar among its vowels
FOLLOWERS = frozenset(SETS["C"] + SETS["L"] + END)


def shapes(rule: str, silenced: str) -> list[Shape]:
    """Every way that `rule` can match, in a regular expression's order. `FOLLOWERS` is looked at, not taken."""
    choices = []
    for place in rule.split():
        if place in ("K", "N"):
            choices.append([*shapes(silenced, ""), () if place == "K" else (FOLLOWERS,)])
        else:
            allowed = frozenset(SETS.get(place[0], place.rstrip("?")))
            choices.append([(allowed,), ()] if place.endswith("?") else [(allowed,)])
    return [sum(choice, ()) for choice in product(*choices)]


def transducer(rules: str, silenced: str) -> tuple[list[int], list[int], list[int]]:
    """The table of classes; and for each state and class, the next state and the boundaries found."""
    ways = [shape for rule in rules.split(",") for shape in shapes(rule, silenced)]
    sets = list({allowed for shape in ways for allowed in shape})
    examples: dict[tuple[bool, ...], str] = {}  # symbols that no rule tells apart are one class
    example_of = [examples.setdefault(tuple(symbol in allowed for allowed in sets), symbol) for symbol in SYMBOLS]
    alphabet = list(examples.values())

    @cache
    def narrowed(fitting: int, place: int, symbol: str) -> int:
        """The ways that still fit with `symbol` at `place`. None is kept after one that has matched in full."""
        kept = 0
        for number, way in enumerate(ways):
            if fitting >> number & 1 and (len(way) <= place or symbol in way[place]):
                kept |= 1 << number
                if len(way) <= place + 1:
                    break
        return kept

    def move(state: State, symbol: str) -> Move:
        state = tuple(narrowed(fitting, len(state) - i, symbol) for i, fitting in enumerate((*state, -1)))
        boundaries = 0
        while state:
            best = ways[(state[0] & -state[0]).bit_length() - 1] if state[0] else (frozenset(),)
            if len(best) > len(state):
                break
            state = state[len(best) - (best[-1] is FOLLOWERS) :]
            boundaries |= 1 << len(state)
        return state, boundaries

    moves: dict[State, list[Move]] = {}
    waiting: list[State] = [()]
    while waiting:
        if (state := waiting.pop()) not in moves:
            moves[state] = [move(state, symbol) for symbol in alphabet]
            waiting += [target for target, _ in moves[state]]
    numbers = merged_states(moves)
    rows = {numbers[state]: row for state, row in moves.items()}
    targets = [numbers[target] * len(alphabet) for n in sorted(rows) for target, _ in rows[n]]
    boundaries = [found for n in sorted(rows) for _, found in rows[n]]
    if len(targets) > 1 << 16 or max(boundaries) >> 8:
        raise ValueError("the rules have outgrown the 16 bits of a state, or the lag of 8 characters")
    return by_code_point([alphabet.index(example) for example in example_of]), targets, boundaries


def by_code_point(classes: list[int]) -> list[int]:
    """The classes of `SYMBOLS` as a table to the end of the Thai block, and then those of OTHER and END."""
    *thai, other, end, bar = classes
    return [*(bar if code == ord("|") else other for code in range(THAI_BLOCK)), *thai, other, end]


def merged_states(moves: dict[State, list[Move]]) -> dict[State, int]:
    """A number for each state, the same for states that behave alike, and 0 for the first (Moore's algorithm)."""
    numbers = dict.fromkeys(moves, 0)
    while True:
        kinds: dict[tuple[tuple[int, int], ...], int] = {}
        refined = {
            state: kinds.setdefault(tuple((numbers[target], found) for target, found in row), len(kinds))
            for state, row in moves.items()
        }
        if refined == numbers:
            return numbers
        numbers = refined


def write(path: Path) -> None:
    header = "#pragma once\n#include <stdint.h>\n"
    for name, rules, silenced in ("NEWMM", NEWMM_RULES, NEWMM_SILENCED), ("CLASSIC", CLASSIC_RULES, CLASSIC_SILENCED):
        for part, values in zip(("CLASSES", "TARGETS", "FOUND"), transducer(rules, silenced), strict=True):
            header += c_array(f"{name}_{part}", values)
    path.write_text(header)
