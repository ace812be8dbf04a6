"""How the bundled segmenter models are made: `python -m recipes th|zh|ja` rebuilds one."""
