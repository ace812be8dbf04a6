import mmap
import sys

import pytest

from leantok._runtime.memory import resident_memory


@pytest.mark.skipif(sys.platform not in ("linux", "win32"), reason="needs a system that tells")
def test_memory_that_is_written_is_counted_until_it_is_freed():
    before = resident_memory()
    with mmap.mmap(-1, 50_000_000) as block:  # an allocator may keep what is freed
        for offset in range(0, len(block), mmap.PAGESIZE):
            block[offset] = 1
        held = resident_memory()
    assert held - before == pytest.approx(50e6, rel=0.1) and held - resident_memory() == pytest.approx(50e6, rel=0.1)
