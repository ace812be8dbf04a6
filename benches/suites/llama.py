"""Training a Llama of width 192 and 4 layers, on batches of 8 × 256 tokens, with two threads."""

import numpy as np

import leantok
from benches.harness import Case, Side

TOKENS_PER_STEP = 8 * 256


def ours(clock, tokens, tokenizer, steps, portable=False):
    import torch  # noqa: F401

    clock.count_memory_from_here()
    from leantok_train.environment import pin_instructions
    from leantok_train.pretraining import build_job, plan_settings
    from leantok_train.trainer import Trainer
    from leantok_train.workers import Workers

    if portable:
        pin_instructions()
    settings = plan_settings(tokens, tokenizer, {"steps": steps, "validation_fraction": 0})
    with Workers(2) as workers:
        trainer = Trainer(build_job({"tokens": tokens, "tokenizer": tokenizer}, settings), workers)
        with clock:
            losses = [trainer.step()["loss"] for _ in range(steps)]
    clock.note("loss", round(sum(losses[-5:]) / 5, 3))


def transformers_loop(clock, tokens, tokenizer, steps):
    """The same shape, batches, schedule and clipping, from transformers' own first weights."""
    import torch

    clock.count_memory_from_here()
    import numpy as np
    from transformers import LlamaConfig, LlamaForCausalLM

    from leantok_train.pretraining import build_job, plan_settings

    torch.set_num_threads(2)
    torch.manual_seed(0)
    settings = plan_settings(tokens, tokenizer, {"steps": steps, "validation_fraction": 0})
    job = build_job({"tokens": tokens, "tokenizer": tokenizer}, settings)
    config, batches = job.config, job.batches
    del job
    model = LlamaForCausalLM(LlamaConfig(**settings["model"], use_cache=False))
    groups = [
        {"params": [p for p in model.parameters() if p.ndim > 1], "weight_decay": config.weight_decay},
        {"params": [p for p in model.parameters() if p.ndim == 1], "weight_decay": 0},
    ]
    optimizer, losses = torch.optim.AdamW(groups, betas=(config.beta1, config.beta2), fused=True), []
    with clock:
        for step in range(steps):
            ids, labels = (torch.from_numpy(np.concatenate(side)) for side in zip(*batches.batch(step), strict=True))
            loss = model(ids, labels=labels, shift_labels=labels.contiguous()).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), config.max_grad_norm)
            for group in optimizer.param_groups:
                group["lr"] = config.learning_rate_at(step + 1)
            optimizer.step()
            optimizer.zero_grad()
            losses.append(loss.item())
    clock.note("loss", round(sum(losses[-5:]) / 5, 3))


def whole_fit(clock, tokens, tokenizer, threads):
    import torch  # noqa: F401

    clock.count_memory_from_here()
    import leantok_train

    with clock:
        result = leantok_train.fit(tokens, tokenizer, "run", steps=4, validation_batches=1, threads=threads)
    return [result.sha256]


def encoded(text, vocab_size, scratch):
    """The paths of `text`'s tokens and of a tokenizer trained on it."""
    tokens, tokenizer = scratch / f"llama-{vocab_size}.bin", scratch / f"llama-{vocab_size}.leantok"
    trained = leantok.train_bpe(leantok.read_texts(text), vocab_size)
    trained.save(tokenizer)
    leantok.encode_files(trained, text, tokens)
    return str(tokens), str(tokenizer)


def cases(corpora):
    for text in corpora.each("th"):
        small, large = (encoded(text, size, corpora.scratch) for size in (4096, 32768))
        for size, files, steps, target in (
            (4096, small, 40, "1.25× the speed; loss within 2%"),
            (32768, large, 10, "1.25× the speed; 1/2 of the peak; loss within 2%"),
        ):
            sides = [Side("leantok", ours, (*files, steps)), Side("transformers", transformers_loop, (*files, steps))]
            title = f"Llama, vocabulary {size:,}, {steps} steps (peak above import torch)"
            yield Case(title, sides, size=steps * TOKENS_PER_STEP, unit="tokens", target=target)

        sides = [Side("default", ours, (*small, 8), repeats=1), Side("portable", ours, (*small, 8, True), repeats=1)]
        yield Case("Llama, the cost of portable mode", sides, size=8 * TOKENS_PER_STEP, unit="tokens")

        sides = [Side(f"threads={n}", whole_fit, (*small, n), repeats=1) for n in (1, 2, 3)]
        yield Case("Llama, a whole fit of 4 steps by threads", sides, target="one hash")

        tenfold = corpora.scratch / "llama-tenfold.bin"
        np.tile(np.fromfile(small[0], "<u2"), 10).tofile(tenfold)
        sides = [
            Side("tokens.bin", whole_fit, (*small, 2), compared=False, repeats=1),
            Side("ten times as large", whole_fit, (str(tenfold), small[1], 2), compared=False, repeats=1),
        ]
        yield Case("Llama, a whole fit of 4 steps by size of data", sides, target="flat, mapped pages aside")
