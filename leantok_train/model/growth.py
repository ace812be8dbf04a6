"""Rows for new tokens: each starts as the mean of the rows of the tokens that spelled it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np

from leantok.chat.control import read_recipe
from leantok.chat.views import view_of
from leantok_train.model.weights import Tensor

ROW_MULTIPLE = 8
ROWS_SUMMED_AT_ONCE = 4096

Recipe = Mapping[int, list[int]]  # for each new ID, the IDs of its parts


def rows_for(tokenizer: Any, old_rows: int) -> int:
    """The rows that embeddings of `old_rows` rows have once they fit `tokenizer`."""
    needed = view_of(tokenizer).rows()
    return old_rows if needed <= old_rows else needed + -needed % ROW_MULTIPLE


def whole_recipe(tokenizer: Any, given: Mapping[Any, Iterable[int]], old_rows: int) -> Recipe:
    """The recipe `given`, with the tokenizer's own for the rows that the model lacks: the others may be trained."""
    extension = {new_id: parts for new_id, parts in getattr(tokenizer, "recipe", {}).items() if new_id >= old_rows}
    return extension | read_recipe(given)


def check_recipe(recipe: Recipe, old_rows: int, rows: int) -> None:
    """Refuse a recipe that names a row which will not exist, or not be set, when it is needed."""
    for new_id, parts in recipe.items():
        if not 0 <= new_id < rows:
            raise ValueError(f"the recipe has the ID {new_id}, but the tokenizer needs only {rows} rows")
        for part in parts:
            if not (0 <= part < old_rows or (part < new_id and part in recipe)):
                raise ValueError(f"the recipe of ID {new_id} uses ID {part}, which the model has no row for")


def mean_row(blocks: Iterable[np.ndarray], count: int) -> np.ndarray:
    """The mean of `count` rows, in float64. They are added one by one, so the bits are the same anywhere."""
    return np.asarray(sum(block.sum(axis=0, dtype="float64") for block in blocks)) / count


def mean_of_table(table: np.ndarray) -> np.ndarray:
    """`mean_row` of all its rows."""
    return mean_row(np.split(table, range(ROWS_SUMMED_AT_ONCE, len(table), ROWS_SUMMED_AT_ONCE)), len(table))


def grown(table: Tensor, rows: int, recipe: Recipe, mean_of_rows: Callable[[np.ndarray], Any]) -> Tensor:
    """A copy of `table` with `rows` rows, and those of `recipe` set. Other new rows are the mean of all the old."""
    old = np.asarray(table)
    check_recipe(recipe, len(old), rows)
    new = np.empty((rows, old.shape[1]), np.float32)
    new[: len(old)] = old
    # Not zero: where all logits are far below zero, as GPT-2's are, a zero row would always be the likeliest.
    new[len(old) :] = mean_of_table(old)
    for new_id, parts in sorted(recipe.items()):
        if parts:
            new[new_id] = mean_of_rows(new[parts])
    return new.data
