"""jieba 0.42.1's model of unknown words and their tags (MIT), for leantok/words/chinese/tagging.pyx."""

import ast
import math
import struct
from pathlib import Path
from typing import Any

from tables._pinned_data import pinned_text
from tables.chinese_hmm import HAN, IMPOSSIBLE

OUTPUT = "zh.taghmm"
SOURCES = ["leantok/_runtime/mapped.py"]
DIGESTS = {
    "prob_start": "b43aaebcd8b21c2d7e9f67efaeb22c26835e47083356cba0c23ef6d9a37eb8f2",
    "prob_trans": "24328e8b81388f3b0eed6127f597cad8ef9f54cbd44efe1db486e0c2ddd0cbbc",
    "prob_emit": "dd82a34938b4059be6026ffed621c3f7121013ae587038269ee8419bdaaada81",
    "char_state_tab": "9de75c6c08fcb9b72d6546fcfc7c23a6385152a5515c7cd3fad6aedd0f1c0a6c",
}


def table(name: str) -> Any:
    return ast.literal_eval(pinned_text("jieba", f"posseg/{name}.py", DIGESTS[name]).partition("P=")[2])


def write(path: Path) -> None:
    from leantok._runtime.mapped import write_tables

    start, transition, emission, expected = map(table, DIGESTS)
    states = sorted(start)  # (letter, tag); the later of two wins a tie

    def bit_set(members: Any) -> bytes:
        return sum(1 << states.index(state) for state in set(members)).to_bytes(len(states) // 8, "little")

    emitted: dict[str, list[tuple[int, float]]] = {chr(character): [] for character in HAN}
    for number, state in enumerate(states):
        for character, probability in emission[state].items():
            if character in emitted and probability != IMPOSSIBLE:
                emitted[character].append((number, probability))
    offsets = [0]
    for pairs in emitted.values():
        offsets.append(offsets[-1] + len(pairs))
    values = [start[state] for state in states]
    values += [transition[before].get(state, -math.inf) for before in states for state in states]
    every_state = bit_set(states)
    model = [
        struct.pack(f"<{len(values)}d", *values),
        *(bit_set(transition[state]) for state in states),
        *(bit_set(expected[character]) if character in expected else every_state for character in emitted),
        struct.pack(f"<{len(offsets) + 1}I", *offsets, 0),
    ]
    sections = {
        "tags": " ".join(sorted({tag for _, tag in states})).encode(),
        "model": b"".join(model),
        "emitting": bytes(number for pairs in emitted.values() for number, _ in pairs),
        "emissions": struct.pack(f"<{offsets[-1]}d", *(value for pairs in emitted.values() for _, value in pairs)),
    }
    write_tables(path, "tag model", 1, sections)
