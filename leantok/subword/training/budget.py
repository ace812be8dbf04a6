"""How a memory limit is shared out. No choice made here changes the result."""

from __future__ import annotations

import sys

from leantok._runtime.memory import resident_memory

MIB = 1 << 20
UNITS = {"": 1, "b": 1} | {
    prefix + suffix: base**power
    for power, prefix in enumerate("kmgt", 1)
    for suffix, base in (("", 1000), ("b", 1000), ("ib", 1024))
}

OVERHEAD = 5 * MIB  # modules, stacks and a reader's buffers, as a first guess; where it can be, it is measured
SLACK = 2 * MIB  # the blocks that are on their way to or from the disk
PER_THREAD = 3 * MIB // 2  # a thread's batches, and what they add to the table before its size is next looked at
PER_MERGE = 160  # its share of the pair table, the heap and the neighbours
PER_OLD_TOKEN = 40  # the neighbours, for a token of a base
UNCUT_COPIES = 6  # a reader doubles what it holds of a text that it cannot cut, and copies that on its way here
LEAST_ROOM = 4 * MIB
USUAL_PROCESS = 24 * MIB  # where the system does not tell

# What it takes to compile a tokenizer and write it in any format: bytes for each token, for each byte of all tokens,
# for each byte of the longest, and for the modules. `tests/subword/training/test_peak.py` holds the formats to these.
TO_COMPILE = {"bpe": (150, 4, 48, 3 * MIB), "unigram": (320, 8, 48, 5 * MIB)}
USUAL_TOKEN = 32  # bytes, as in Thai. It is high, so that a job is refused at its start and not at its end.
LONG_TOKEN = 1 << 10  # bytes, from which a refusal blames the longest token
PROGRESS_BARS = 5 * MIB  # their modules, on a terminal


def parse_size(size: float | str) -> int:
    """A number of bytes, from a number or from text such as "64MB" (powers of 1,000) or "1.5GiB" (of 1,024)."""
    if isinstance(size, str):
        text = size.strip().lower()
        number = text.rstrip("kmgtib")
        if text[len(number) :] not in UNITS or not number.strip().replace(".", "", 1).isdecimal():
            raise ValueError(f"memory limit {size!r} is not a size; write it like 64MB or 1.5GiB")
        return int(float(number) * UNITS[text[len(number) :]])
    if isinstance(size, float) and size.is_integer():
        return int(size)
    if isinstance(size, bool) or not hasattr(size, "__index__"):
        raise TypeError(f'memory_limit must be whole bytes, or text such as "64MB", not {size!r}')
    return int(size)


class ProcessLimit(int):
    """A limit on the whole process, not on what a call adds to it. The process then saves the result."""

    def require(self, size: int, what: str) -> None:
        """Refuse to go on unless `size` more bytes fit. This is for the steps before and after a trainer's call."""
        if (missing := (resident_memory() or USUAL_PROCESS) + size + SLACK - self) > 0:
            raise _refusal(self, missing, f"for {what}", "at least ")


class LimitError(ValueError):
    """A job does not fit in its memory limit."""


def _refusal(limit: int, missing: int, reason: str, qualifier: str) -> LimitError:
    enough = (limit + missing) // 10**6 + 2  # with a margin: no two processes start at quite the same size
    given = f"{limit / 10**6:.3g}MB" if 10**6 <= limit < 10**9 else f"{limit:,} bytes"
    return LimitError(f"the memory limit is too small {reason}: it needs {qualifier}{enough}MB, and has {given}")


def working_memory(first_id: int, wanted: int) -> int:
    """What the merge loop needs beside its chunks and lists."""
    return PER_OLD_TOKEN * first_id + PER_MERGE * wanted


def tokenizer_memory(model: str, tokens: int, size: int | None = None, longest: int = 0) -> int:
    """What it takes to compile and write `tokens` tokens of `size` bytes in all, and `longest` at most."""
    per_token, per_byte, per_byte_of_longest, modules = TO_COMPILE[model]
    size = USUAL_TOKEN * tokens if size is None else size
    return per_token * tokens + per_byte * size + per_byte_of_longest * longest + modules


class Budget:
    """The memory of one call, which needs `needs` bytes besides its chunks, and `mapped` for dictionaries.

    It makes a tokenizer of `tokens` tokens, and `compiles` it as that kind of model, or leaves that to its first use.
    """

    def __init__(
        self,
        limit: int | str | None,
        threads: int = 1,
        needs: int = 0,
        mapped: int = 0,
        tokens: int = 0,
        compiles: str | None = None,
    ) -> None:
        self.limit = None if limit is None else parse_size(limit)
        self.threads = threads
        self._compiles = compiles or ("bpe" if isinstance(limit, ProcessLimit) else None)
        if self.limit is None:
            return
        self._start = resident_memory()
        self._before = (self._start or USUAL_PROCESS) if isinstance(limit, ProcessLimit) else 0
        self._guess = OVERHEAD + mapped
        fixed = self._before + self._guess + SLACK + PER_THREAD
        bars = PROGRESS_BARS if sys.stderr is not None and sys.stderr.isatty() else 0
        to_finish = tokenizer_memory(self._compiles, tokens) + bars if self._compiles else 0
        least = fixed + max(LEAST_ROOM + needs, to_finish)
        if self.limit < least:
            raise self.refusal(least - self.limit, "for this job")
        self.threads = min(threads, 1 + (self.limit - least) // (4 * PER_THREAD))

    def room(self, held: int = 0) -> int:
        """The memory for the big structures, of which `held` bytes are resident already."""
        if self.limit is None:
            return sys.maxsize
        return max(self._free(held) - self.threads * PER_THREAD, LEAST_ROOM)

    def require(self, size: int, what: str, held: int = 0) -> None:
        """Refuse to go on unless `size` more bytes fit, once the big structures have given up their `held` bytes."""
        if self.limit is not None and (missing := size + PER_THREAD - self._free(held)) > 0:
            raise self.refusal(missing + LEAST_ROOM, f"for {what}", "at least ")

    def require_tokenizer(self, tokens: int, size: int, longest: int) -> None:
        """Refuse a result that could not be finished: `tokens` tokens of `size` bytes in all, and `longest` at most."""
        if self._compiles is not None:
            what = "the tokenizer"
            if longest >= LONG_TOKEN:
                what += f", whose longest token has {longest:,} bytes (max_token_length keeps them short)"
            self.require(tokenizer_memory(self._compiles, tokens, size, longest), what)

    @staticmethod
    def uncut(size: int) -> tuple[int, str]:
        """What to reserve, and for what, to read on after `size` bytes of a document with no place to cut."""
        return size * UNCUT_COPIES, f"a chunk, or a document under a custom pattern, of {size:,} bytes or more"

    def refusal(self, missing: int, reason: str, qualifier: str = "") -> ValueError:
        """The error for a limit that is `missing` bytes short."""
        return _refusal(self.limit or 0, missing, reason, qualifier)

    def _free(self, held: int) -> int:
        now = resident_memory()
        others = self._guess if now is None or self._start is None else max(now - self._start - held, 0) + MIB
        return (self.limit or 0) - self._before - others - SLACK
