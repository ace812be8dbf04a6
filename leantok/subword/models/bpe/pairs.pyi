# Only other kernels call this one: see pairs.pxd.
