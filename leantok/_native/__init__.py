"""C-level parts that kernels share: text views, buffers and Unicode tables."""
