# Only other kernels call this one: see seams.pxd.
