# Only other kernels call this one: see characters.pxd.
