"""Training and sampling a Llama, natively and with torch: batches of 8 × 256 tokens, and 4,096 tokens unless stated."""

import functools
import shutil
import subprocess
from pathlib import Path

import numpy as np

import leantok
import leantok_train
from benches.harness import Case, Side
from leantok._native.simd import levels

TOKENS_PER_STEP = 8 * 256
SAMPLED = 240  # with the prompt, they fit the context


def steps_of(clock, tokens, tokenizer, preset, backend, threads, steps, peak_gflops, portable=False):
    """The first step is not timed. Attention's operations are counted below the diagonal only."""
    import math

    from leantok_train.jobs.pretraining import build_job, plan_settings
    from leantok_train.loop.trainer import Trainer
    from leantok_train.loop.workers import Workers
    from leantok_train.model.backend import open_backend
    from leantok_train.model.config import choose

    settings = plan_settings(tokens, tokenizer, choose(preset=preset))
    with Workers(open_backend(backend, portable=portable), threads) as workers:
        job = build_job({"tokens": tokens, "tokenizer": tokenizer}, settings, workers.backend)
        trainer = Trainer(job, workers)
        trainer.step()
        with clock:
            losses = [trainer.step()["loss"] for _ in range(steps)]
    shape, config = job.shape, job.config
    attention = shape.num_hidden_layers * shape.hidden_size * config.seq_len
    operations = 6 * (sum(map(math.prod, trainer.shapes.values())) + attention) * config.batch_size * config.seq_len
    gflops = operations * steps / clock.seconds / threads / 1e9
    clock.note("loss", f"{losses[-1]:.3f}")
    clock.note("GFLOPS a core", gflops)
    clock.note("share of peak", f"{gflops / peak_gflops:.0%}")


def transformers_steps(clock, tokens, tokenizer, preset, threads, steps):
    """The same shape, batches, schedule and clipping, from transformers' own first weights."""
    import numpy as np
    import torch
    from transformers import LlamaConfig, LlamaForCausalLM

    from leantok_train.jobs.pretraining import build_job, plan_settings
    from leantok_train.model.backend import open_backend
    from leantok_train.model.config import choose

    torch.set_num_threads(threads)
    torch.manual_seed(0)
    settings = plan_settings(tokens, tokenizer, choose(preset=preset))
    job = build_job({"tokens": tokens, "tokenizer": tokenizer}, settings, open_backend("torch"))
    model, config = LlamaForCausalLM(LlamaConfig(**settings["model"], use_cache=False)), job.config
    groups = [
        {"params": [p for p in model.parameters() if p.ndim > 1], "weight_decay": config.weight_decay},
        {"params": [p for p in model.parameters() if p.ndim == 1], "weight_decay": 0},
    ]
    optimizer = torch.optim.AdamW(groups, betas=(config.beta1, config.beta2), fused=True)

    def step(number):
        ids, labels = (torch.from_numpy(np.concatenate(side)) for side in zip(*job.batches.batch(number), strict=True))
        loss = model(ids, labels=labels, shift_labels=labels.contiguous()).loss
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), config.max_grad_norm)
        for group in optimizer.param_groups:
            group["lr"] = config.learning_rate_at(number + 1)
        optimizer.step()
        optimizer.zero_grad()
        return loss.item()

    step(0)
    with clock:
        losses = [step(number + 1) for number in range(steps)]
    clock.note("loss", f"{losses[-1]:.3f}")


def fit_command(clock, tokens, tokenizer, *options):
    import json
    import sys

    sys.modules["matplotlib"] = None  # as if it were not installed
    with clock:
        from leantok_train.cli import main

        if main(["fit", tokens, "--tokenizer", tokenizer, "-o", "run", *options]):
            raise RuntimeError("the command failed")
    with open("run/log.jsonl", encoding="utf-8") as file:
        last = json.loads(file.readlines()[-1])
    clock.note("held-out loss", f"{last['validation_loss']:.4f}")
    clock.note("bits per byte", f"{last['bits_per_byte']:.3f}")
    clock.note("whole process, MiB", clock.peak / 2**20)


def short_run(clock, tokens, tokenizer, threads, killed=False):
    import json
    import os
    import subprocess
    import sys
    import time

    import leantok_train

    sys.modules["matplotlib"] = None
    with open("config.json", "w") as file:
        json.dump({"preset": "1m", "steps": 3, "seq_len": 16, "checkpoint_every": 1, "validation_fraction": 0}, file)
    if killed:
        arguments = ["fit", tokens, "--tokenizer", tokenizer, "-o", "run", "--config", "config.json"]
        with subprocess.Popen([sys.executable, "-m", "leantok_train", *arguments]) as process:
            while process.poll() is None and not os.path.exists("run/checkpoints/step-000002"):
                time.sleep(0.001)
            process.kill()
        clock.note("exit status before", process.returncode)
    with clock:
        result = leantok_train.fit(tokens, tokenizer, "run", config="config.json", threads=threads, resume=True)
    return [result.sha256]


def sample(clock, run, prompt, count):
    import time

    start = time.perf_counter()
    import leantok_train

    "".join(leantok_train.generate(run, prompt, max_tokens=1, temperature=0))
    clock.note("first token, with imports, s", time.perf_counter() - start)
    with clock:
        text = "".join(leantok_train.generate(run, prompt, max_tokens=count, temperature=0))
    clock.note("whole process, MiB", clock.peak / 2**20)
    return [text]


def transformers_sample(clock, folder, prompt, count):
    import time

    start = time.perf_counter()
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    torch.set_num_threads(1)
    model, tokenizer = AutoModelForCausalLM.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    inputs = tokenizer(prompt, return_tensors="pt")
    model.generate(**inputs, max_new_tokens=1, do_sample=False)
    clock.note("first token, with imports, s", time.perf_counter() - start)
    with clock:
        ids = model.generate(**inputs, max_new_tokens=count, do_sample=False)
        text = tokenizer.decode(ids[0, inputs.input_ids.shape[1] :])
    clock.note("whole process, MiB", clock.peak / 2**20)
    return [text]


def first_token(clock, run, prompt):
    """The whole command, from the start of its interpreter to its end."""
    import subprocess
    import sys

    with clock:
        command = [sys.executable, "-m", "leantok_train", "generate", run, "--prompt", prompt, "--max-tokens", "1"]
        subprocess.run(command, check=True)


def installed(clock, extra):
    """The files of leantok and of all that it requires with this extra, as they lie in this environment."""
    from importlib import metadata
    from pathlib import Path

    import tomllib
    from packaging.requirements import Requirement

    import leantok

    root = Path(leantok.__file__).parent.parent
    files = {path for package in ("leantok", "leantok_train") for path in (root / package).rglob("*")}
    project = tomllib.loads((root / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    waiting, seen = project["dependencies"] + project["optional-dependencies"][extra], set()
    with clock:
        while waiting:
            needed = Requirement(waiting.pop())
            if needed.name not in seen and (not needed.marker or needed.marker.evaluate({"extra": ""})):
                seen.add(needed.name)
                files.update(Path(file.locate()) for file in metadata.files(needed.name))
                waiting += metadata.requires(needed.name) or ()
    clock.note("installed MB", sum(path.stat().st_size for path in files if path.is_file()) / 1e6)


def peak_gflops(scratch):
    """What one core does with nothing but fused multiply-adds in registers."""
    program, source = scratch / "peak_flops", Path(__file__).with_name("peak_flops.c")
    subprocess.run(["cc", "-O3", "-march=native", "-ffp-contract=fast", source, "-o", program], check=True)
    return float(subprocess.run([program], capture_output=True, check=True).stdout)


@functools.cache
def encoded(text, vocab_size, scratch):
    """The paths of `text`'s tokens and of a tokenizer trained on it. It has no end token, so samples run on."""
    tokens, tokenizer = scratch / f"llama-{vocab_size}.bin", scratch / f"llama-{vocab_size}.leantok"
    trained = leantok.train_bpe(leantok.read_texts(text), vocab_size, pattern="marks")
    trained.save(tokenizer)
    leantok.encode_files(trained, text, tokens)
    return str(tokens), str(tokenizer)


def speed_cases(text, scratch):
    files, peak = encoded(text, 4096, scratch), peak_gflops(scratch)
    for preset, threads, steps in (("2m", 1, 3), ("2m", 2, 6), ("10m", 1, 1), ("10m", 2, 2)):
        repeats = 2 if preset == "10m" else None
        sides = [
            Side(name, steps_of, (*files, preset, name, threads, steps, peak), repeats=repeats)
            for name in ("native", "torch")
        ]
        if (preset, threads) == ("2m", 2):
            sides += [
                Side("torch, portable", steps_of, (*files, preset, "torch", threads, steps, peak, True), repeats=1),
                Side("transformers", transformers_steps, (*files, preset, threads, steps), repeats=1),
            ]
        title = f"Llama {preset}, training on {threads} thread{'s' * (threads > 1)}"
        yield Case(title, sides, size=steps * TOKENS_PER_STEP, unit="tokens", target="1.3× torch")

    files = encoded(text, 32768, scratch)
    sides = [Side(name, steps_of, (*files, "2m", name, 2, 1, peak), repeats=1) for name in ("native", "torch")]
    sides.append(Side("transformers", transformers_steps, (*files, "2m", 2, 1), repeats=1))
    yield Case("Llama 2m with 32,768 tokens, training on 2 threads", sides, size=TOKENS_PER_STEP, unit="tokens")


def memory_cases(tokens, tokenizer, scratch):
    tenfold = scratch / "llama-tenfold.bin"
    np.tile(np.fromfile(tokens, "<u2"), 10).tofile(tenfold)
    for preset, most in (("1m", 56), ("2m", 96)):
        options = (tokenizer, "--preset", preset, "--steps", "2", "--threads", "1")
        sides = [Side("native", fit_command, (tokens, *options), repeats=1)]
        if preset == "1m":
            sides += [
                Side("native, ten times the tokens", fit_command, (str(tenfold), *options), repeats=1),
                Side("torch", fit_command, (tokens, *options, "--backend", "torch"), repeats=1),
            ]
        yield Case(f"Llama {preset}, memory of a whole fit on one thread", sides, target=f"{most} MiB")


def sampling_cases(tokens, tokenizer, scratch):
    run, prompt = scratch / "llama-run", "นายกรัฐมนตรี"
    shutil.rmtree(run, ignore_errors=True)
    leantok_train.fit(tokens, tokenizer, run, steps=4, batch_size=2, validation_fraction=0)
    folder = leantok_train.export(run, scratch / "llama-export")
    sides = [
        Side("native", sample, (str(run), prompt, SAMPLED)),
        Side("transformers", transformers_sample, (str(folder), prompt, SAMPLED), repeats=2),
    ]
    yield Case("Llama 2m, sampling on one thread", sides, size=SAMPLED, unit="tokens", target="5× the speed, in 32 MiB")
    sides = [Side("native", first_token, (str(run), prompt))]
    yield Case("Llama 2m, the generate command for one token", sides, target="0.2 s")


def cases(corpora):
    for text in corpora.each("th"):
        files = encoded(text, 4096, corpora.scratch)
        yield from speed_cases(text, corpora.scratch)
        yield from memory_cases(*files, corpora.scratch)
        yield from sampling_cases(*files, corpora.scratch)

        sides = [Side(f"threads={n}", short_run, (*files, n), repeats=1) for n in (1, 2, 3)]
        sides += [
            Side(level, short_run, (*files, 2), repeats=1, env={"LEANTOK_SIMD": level}) for level in levels.available()
        ]
        sides.append(Side("resumed after kill -9", short_run, (*files, 2, True), repeats=1))
        yield Case("Llama 1m, the weights of a short run", sides, target="one hash")

    sides = [Side(f"leantok[{extra}]", installed, (extra,), repeats=1) for extra in ("llama", "train")]
    yield Case("Installed size", sides, target="under 150 MB")
