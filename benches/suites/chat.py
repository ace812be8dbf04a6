"""The transformers adapter beside the tokenizer that it replaces, and the sliced loss beside the full one."""

import itertools
import json
import os

from benches.harness import Case, Side

MODEL = "openai-community/gpt2"
CHARACTERS = 1_000_000
STEPS = 2


def through_transformers(clock, model, backend, path, way):
    import gc
    import logging

    from transformers import AutoTokenizer

    import leantok.hf

    tokenizer = AutoTokenizer.from_pretrained(model, pad_token="<|endoftext|>")
    if backend == "gigatoken":
        import gigatoken

        tokenizer = gigatoken.Tokenizer(tokenizer).as_hf()
    elif backend == "leantok":
        tokenizer = leantok.hf.accelerate(tokenizer)
        if tokenizer.backend != backend:
            raise RuntimeError("leantok is not in use")
    logging.disable(logging.WARNING)
    with open(path, encoding="utf-8") as file:
        lines = file.readlines()
    batches = [lines[start : start + 32] for start in range(0, len(lines), 32)]
    padded = {"padding": True, "truncation": True, "max_length": 512, "return_tensors": "pt"}
    tokenizer(["warm", "up"], **padded)

    gc.freeze()  # else one pass over transformers' own objects would be most of the time
    clock.count_memory_from_here()
    with clock:
        if way == "line":
            results = [tokenizer(line)["input_ids"] for line in lines]
        elif way == "bulk":
            results = tokenizer(lines)["input_ids"]
        else:
            results = [tokenizer(batch, **padded)["input_ids"] for batch in batches]
    return (ids if isinstance(ids, list) else ids.tolist() for ids in results)


def fine_tuning_steps(clock, vocabulary, data, scripts, steps):
    from functools import partial

    import numpy as np

    import leantok
    from leantok.chat import build_active_vocab_ids, prepare_tokenizer
    from leantok_train import LlamaConfig, TrainConfig
    from leantok_train.jobs.sft_data import ExampleBatches, Examples
    from leantok_train.loop.trainer import Job, Trainer
    from leantok_train.loop.workers import Workers
    from leantok_train.model.backend import open_backend
    from leantok_train.model.weights import first_weight

    tokenizer = leantok.Tokenizer.load(vocabulary)
    prepare_tokenizer(tokenizer)
    config = TrainConfig(validation_fraction=0)
    examples = Examples(data, tokenizer, config.seq_len)
    active = scripts and build_active_vocab_ids(tokenizer, np.unique(examples.ids), scripts=scripts)
    clock.note("rows", len(active) if active else tokenizer.vocab_size)

    shape = LlamaConfig(tokenizer.vocab_size)
    clock.count_memory_from_here()
    with Workers(open_backend(None)) as workers:
        job = Job(shape, partial(first_weight, shape, 0), config, ExampleBatches(examples, config), active)
        trainer = Trainer(job, workers)
        trainer.step()
        with clock:
            for _ in range(steps):
                trainer.step()


def cases(corpora):
    for path in corpora.each("th"):
        start = _start_of(path, corpora.scratch / "chat-lines.txt")
        ways = {"line": "a line per call", "padded": "padded tensors of 32 lines", "bulk": "all lines in one call"}
        for way, title in ways.items():
            backends = {"leantok": "leantok", "transformers": None, "gigatoken": "gigatoken"}
            sides = [
                Side(
                    name, through_transformers, (MODEL, backend, start, way), repeats=1 if name == "gigatoken" else None
                )
                for name, backend in backends.items()
            ]
            yield Case(f"transformers, GPT-2, th: {title}", sides, size=os.path.getsize(start))

        vocabulary, data = _qwen(corpora.scratch), _conversations(start, corpora.scratch / "chat-data.jsonl")
        choices = {"scripts: thai": ("thai",), "default scripts": ("ascii", "devanagari"), "full loss": None}
        sides = [
            Side(name, fine_tuning_steps, (vocabulary, data, kept, STEPS), repeats=1 if "default" in name else None)
            for name, kept in choices.items()
        ]
        yield Case("A fine-tuning step, Qwen's vocabulary", sides, size=STEPS, unit="steps", target="3× the full loss")


def _start_of(path, target):
    with open(path, encoding="utf-8") as file:
        target.write_text("".join(file.readlines(CHARACTERS)), encoding="utf-8")
    return str(target)


def _conversations(path, target):
    """Each line's first words as a question, and the line as its answer."""
    with open(path, encoding="utf-8") as file:
        lines = itertools.islice((line for line in file if len(line) > 200), 200)
        records = [json.dumps({"user": line[:40], "assistant": line[:400]}) for line in lines]
    target.write_text("\n".join(records), encoding="utf-8")
    return str(target)


def _qwen(scratch):
    from tests import vocabularies

    vocabularies.load("qwen").save(scratch / "chat-qwen.leantok")
    return str(scratch / "chat-qwen.leantok")
