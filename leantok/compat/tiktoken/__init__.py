"""tiktoken's calls over leantok's encoder: the same IDs, and the same rules for special tokens.

import leantok.compat.tiktoken as tiktoken
"""

from leantok.compat.tiktoken import load
from leantok.compat.tiktoken.core import Encoding
from leantok.compat.tiktoken.model import encoding_for_model, encoding_name_for_model
from leantok.compat.tiktoken.registry import get_encoding, list_encoding_names

__version__ = "0.14.0"  # of the original

__all__ = ["Encoding", "encoding_for_model", "encoding_name_for_model", "get_encoding", "list_encoding_names", "load"]
