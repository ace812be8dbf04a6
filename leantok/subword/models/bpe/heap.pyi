# Only other kernels call this one: see heap.pxd.
