"""The search for a lane's smallest key, which the compiler chooses for the processor: both versions, compiled here."""

import ctypes
import random
import shutil
import subprocess
from pathlib import Path

import pytest

HEADER = Path(__file__).parents[2] / "leantok" / "bpe" / "lanes.h"
KEY_BASE = 1 << 28


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler named cc")
@pytest.mark.parametrize("flags", [[], ["-DLEANTOK_PORTABLE"]], ids=["native", "portable"])
def test_the_smallest_key_is_found(tmp_path, flags):
    source = "uint32_t smallest(const uint32_t* keys, int count) { return leantok_smallest(keys, count); }"
    command = ["cc", "-O3", "-shared", "-fPIC", *flags, "-include", HEADER, "-xc", "-", "-o", tmp_path / "lanes.so"]
    subprocess.run(command, input=source, text=True, check=True)
    smallest, rng = ctypes.CDLL(tmp_path / "lanes.so").smallest, random.Random(0)
    for count in (16, 32, 64) * 200:
        keys = [KEY_BASE | rng.getrandbits(rng.choice([6, 27])) for _ in range(64)]
        assert smallest((ctypes.c_uint32 * 64)(*keys), count) == min(keys[:count])
