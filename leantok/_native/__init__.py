"""What all kernels share: text views, Unicode tables, buffers, mapped files and threads."""
