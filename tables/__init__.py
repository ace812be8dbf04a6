"""Build steps. `setup.py` runs each module that has an `OUTPUT`, by calling its `write(path)`.

A C header is written before the kernels compile. Anything else is written after, into `leantok/data/built`, and may
import leantok inside `write`. `SOURCES` lists globs of other files whose change makes the output stale.
"""
