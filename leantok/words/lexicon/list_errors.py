"""What happens to a bad line of a word list."""

from __future__ import annotations

import warnings

from leantok.words.lexicon.entries import MAX_FREQUENCY

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import TypeVar

    from leantok.words.lexicon.entries import Entry

    Row = TypeVar("Row")

MAX_DIGITS = 40  # Python refuses to convert a very long number, with a message of its own


def checked_rows(parse: Callable[[Row], Entry], rows: Iterable[tuple[int, Row]], name: str, errors: str) -> list[Entry]:
    """The entry of each numbered row. The first that `parse` refuses is an error, unless `errors` is "skip"."""
    if errors not in ("strict", "skip"):
        raise ValueError(f'errors must be "strict" or "skip", not {errors!r}')
    entries = []
    skipped, first_fault = 0, ""
    for number, row in rows:
        try:
            entries.append(parse(row))
        except ValueError as error:
            first_fault = first_fault or f"{name}:{number}: {error}"
            if errors == "strict":
                raise ValueError(
                    f'{first_fault}; to skip such lines, give errors="skip" to read_words or Dictionary.load, '
                    "or --skip-bad-lines to a command"
                ) from None
            skipped += 1
    if skipped:
        warnings.warn(f"skipped {skipped:,} bad line{'s, first' if skipped > 1 else ','} {first_fault}", stacklevel=2)
    return entries


def frequency_of(field: str) -> int | None:
    """The frequency that `field` spells; None if it is empty."""
    if not field:
        return None
    if not field.isdecimal():
        raise ValueError(f'frequency "{field:.40}" is not a whole number')
    if len(field) > MAX_DIGITS or int(field) > MAX_FREQUENCY:
        raise ValueError(f"frequency {field:.40} is over the limit of 2**63 - 1")
    return int(field)
