"""sentencepiece's processor and trainer over leantok's models: the same calls, IDs and text.

import leantok.compat.sentencepiece as spm
"""

from leantok.compat.sentencepiece.normalizer import SentencePieceNormalizer
from leantok.compat.sentencepiece.processor import SentencePieceProcessor, ThreadPool
from leantok.compat.sentencepiece.sampling import set_random_generator_seed
from leantok.compat.sentencepiece.trainer import SentencePieceTrainer

__version__ = "0.2.3"  # of the original

__all__ = [
    "SentencePieceNormalizer",
    "SentencePieceProcessor",
    "SentencePieceTrainer",
    "SetMinLogLevel",
    "SetRandomGeneratorSeed",
    "ThreadPool",
    "set_min_log_level",
    "set_random_generator_seed",
]


def set_min_log_level(level: int) -> None:
    """Every level is met: nothing is logged."""


SetMinLogLevel = set_min_log_level
SetRandomGeneratorSeed = set_random_generator_seed
