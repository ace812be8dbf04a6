"""A fast back end behind transformers' tokenizer interface. Importing this package does not import transformers."""

from leantok.hf.acceleration import accelerate, build_gigatoken_tokenizer
from leantok.hf.engines import is_available

__all__ = ["accelerate", "build_gigatoken_tokenizer", "is_available"]
