"""The model of unknown Chinese words of jieba 0.42.1 (MIT), as the `Model` of leantok/words/chinese/hmm.pxd."""

import ast
import struct
from pathlib import Path
from typing import Any

from tables._pinned_data import pinned_text

OUTPUT = "zh.hmm"
SOURCES = ["leantok/_runtime/mapped.py"]
DIGESTS = {
    "start": "14c5706ced5cd3b42eb4873d4b88f7f52a7bdf80fbd767bc4423d361e20c5330",
    "trans": "54dfbc252ed71480d4f0cdfdf516ecfbe44efd0f6c3c64b158e7039f2906c91b",
    "emit": "27d46b1c9efe4dd148fde8be042a21be40e3562d0c7f1273f9de7abae12ebb8d",
}
STATES = "BEMS"
HAN = range(0x4E00, 0x9FD6)
IMPOSSIBLE = -3.14e100  # finite, as in jieba: sums with it tie, and the ties decide


def log_probabilities(name: str) -> Any:
    source = pinned_text("jieba", f"finalseg/prob_{name}.py", DIGESTS[name])
    return ast.literal_eval(source.partition("P=")[2])


def write(path: Path) -> None:
    from leantok._runtime.mapped import write_tables

    start, transition, emission = map(log_probabilities, DIGESTS)
    values = [start[state] for state in STATES]
    values += [transition[before].get(state, IMPOSSIBLE) for before in STATES for state in STATES]
    values += [emission[state].get(chr(character), IMPOSSIBLE) for character in HAN for state in STATES]
    write_tables(path, "hmm", 1, {"model": struct.pack(f"<{len(values)}d", *values)})
