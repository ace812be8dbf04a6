# Only kernels use this module.
