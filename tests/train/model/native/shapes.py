"""Small models whose sizes end in the middle of every vector, tile and block."""

import numpy as np

from leantok_train import LlamaConfig
from leantok_train.model.backend import IGNORED
from leantok_train.model.draws import bell_curve, integers
from leantok_train.model.weights import weight_shapes

# vocabulary, heads, key heads, head size, inner size, layers, tied; then the rows and length of a micro-batch
CASES = {
    "least": (2, 1, 1, 2, 1, 1, True, 1, 1),
    "odd": (37, 3, 1, 6, 13, 2, False, 3, 7),
    "short rows side by side": (50, 4, 2, 8, 48, 2, True, 19, 17),
    "several blocks of queries": (131, 2, 2, 10, 35, 1, True, 2, 150),
    "several blocks of everything": (1031, 6, 2, 46, 277, 1, False, 1, 290),
    "whole tiles": (256, 4, 2, 32, 192, 1, True, 2, 128),
}


def example(case):
    """A shape, its weights, and a micro-batch in which some labels are ignored."""
    vocabulary, heads, key_heads, head, inner, layers, tied, rows, length = CASES[case]
    shape = LlamaConfig(
        vocabulary,
        hidden_size=heads * head,
        intermediate_size=inner,
        num_hidden_layers=layers,
        num_attention_heads=heads,
        num_key_value_heads=key_heads,
        tie_word_embeddings=tied,
    )
    weights = {}
    for name, size in weight_shapes(shape).items():  # large enough that attention and the gates are far from even
        values = np.reshape(bell_curve(0, name, int(np.prod(size)), 1.5 / np.sqrt(size[-1])), size)
        weights[name] = (values + (len(size) == 1)).data
    ids, labels = (np.array(integers(0, case, 2 * rows * length)) % vocabulary).astype(np.int64).reshape(2, rows, -1)
    labels[::2, 2::3] = IGNORED
    return shape, weights, (ids, labels)
