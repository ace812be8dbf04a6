"""From IDs back to text, through a chain of steps that is described as a `tokenizer.json` describes it."""

from leantok.subword.steps.decoders.chain import JOIN, check_decoder
from leantok.subword.steps.decoders.decoder import Decoder
from leantok.subword.steps.decoders.stream import DecodeStream

__all__ = ["JOIN", "DecodeStream", "Decoder", "check_decoder"]
