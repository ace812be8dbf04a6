# Only other kernels call this one: see writer.pxd.
