"""Only kernels call this module, by cimport."""
