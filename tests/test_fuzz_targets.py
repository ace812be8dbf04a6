"""A short, seeded pass over every fuzz target. `make fuzz` goes much deeper."""

import random

import pytest

from fuzz.targets import all_targets

TARGETS = all_targets()


def damage(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(data) + 1)
        data[at : at + 1] = rng.choice([b"\0", b"\xff", rng.randbytes(1), rng.randbytes(1), b""])
    return bytes(data)


@pytest.mark.parametrize("name", TARGETS)
def test_damaged_input_raises_only_documented_errors(name):
    function, seeds = TARGETS[name]
    rng, valid = random.Random(0), seeds()
    assert valid
    for data in [*valid, *(damage(rng.choice(valid), rng) for _ in range(200))]:
        function(data)
