"""The torch back end, for CUDA; and the Llama as a module, with what works on any torch model."""
