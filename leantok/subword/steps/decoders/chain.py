"""The table of decoding steps, by their names in a `tokenizer.json`."""

from __future__ import annotations

from leantok.subword.steps.decoders.joining import ByteFallback, ByteLevel, Fuse
from leantok.subword.steps.decoders.replacing import Replace
from leantok.subword.steps.decoders.sentencepiece import SentencePiece
from leantok.subword.steps.decoders.spacing import Metaspace, Spaces, Strip, WordPiece, WordSuffix
from leantok.subword.steps.decoders.step import field

TYPE_CHECKING = False
if TYPE_CHECKING:
    from leantok.subword.steps.decoders.step import Json, Step

STEPS: dict[str, type[Step]] = {
    "BPEDecoder": WordSuffix,
    "ByteFallback": ByteFallback,
    "ByteLevel": ByteLevel,
    "Fuse": Fuse,
    "Metaspace": Metaspace,
    "Replace": Replace,
    "SentencePiece": SentencePiece,  # ours, for a `.model`
    "Strip": Strip,
    "WordPiece": WordPiece,
}
JOIN = {"type": "Join"}  # tiktoken's way, in place of a chain: the tokens' bytes, and each added token as it is spelt
MAX_STEPS = 32  # a Sequence counts as one


def read_chain(description: Json | None) -> list[Step]:
    """The steps of the `decoder` of a `tokenizer.json`, in order."""
    if description is None:
        return [Spaces({})]
    steps, waiting = [], [description]
    for _ in range(MAX_STEPS):
        step = waiting.pop()
        if not isinstance(step, dict) or not isinstance(step.get("type"), str):
            raise ValueError(f"a decoder is an object with a type, not {step!r:.80}")
        if step["type"] == "Sequence":
            waiting += reversed(field(step, "decoders", list))
        elif step["type"] in STEPS:
            steps.append(STEPS[step["type"]](step))
        else:
            raise ValueError(f"the decoder {step['type']} is not supported")
        if not waiting:
            return steps
    raise ValueError(f"the decoder has more than {MAX_STEPS} steps")


def check_decoder(description: Json | None) -> None:
    """Refuse, by name, a decoder that cannot be followed."""
    if description != JOIN:
        read_chain(description)
