"""The `leantok-train` command. Each subcommand is a thin shell over the function of its name."""

from __future__ import annotations

from collections.abc import Sequence

from leantok.cli import dispatch, prepare_process

COMMANDS = {
    "run": "go from text or a wiki dump to a verified model",
    "fit": "train a Llama on a token file",
    "verify": "check a run's hashes, or recompute it",
    "generate": "sample text from a run's model",
    "sft": "fine-tune a run's model to chat",
    "export": "write a folder for transformers, or a GGUF file for llama.cpp",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run `leantok-train` on `argv`, or as the process's own command."""
    if argv is None:
        prepare_process()
    return dispatch("leantok-train", __name__, COMMANDS, argv)
