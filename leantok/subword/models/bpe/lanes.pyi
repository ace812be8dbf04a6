# Only other kernels call this one: see lanes.pxd.
