import itertools
import json
import math
import os
import random
import re
import shutil
import signal
import socket
import subprocess
import sys
import time

import numpy as np
import pytest
import torch

import leantok
from leantok.corpus.manifest import file_sha256
from leantok_train import fit, generate, verify
from leantok_train.loop.trainer import Trainer
from leantok_train.record.chain import Chain
from tests.train.tiny import TINY, flip


@pytest.fixture
def command(corpus, tmp_path):
    """The arguments of `python` that fit TINY into tmp_path/run."""
    (tmp_path / "tiny.json").write_text(json.dumps(TINY))
    tokens, tokenizer = corpus
    arguments = ["fit", tokens, "--tokenizer", tokenizer, "--config", tmp_path / "tiny.json", "-o", tmp_path / "run"]
    return ["-m", "leantok_train", *map(str, arguments)]


def same_outputs(one, other):
    return all(file_sha256(one / name) == file_sha256(other / name) for name in ("model.safetensors", "log.jsonl"))


def test_a_run_learns_and_logs_every_step(fitted, corpus):
    log = [json.loads(line) for line in (fitted.folder / "log.jsonl").read_text().splitlines()]
    assert [record["step"] for record in log] == list(range(1, 21))
    assert [record["step"] for record in log if "validation_loss" in record] == [8, 16, 20]
    assert log[0]["loss"] == pytest.approx(math.log(600), rel=0.02)
    assert fitted.loss < log[0]["loss"] - 0.5
    bytes_per_token = Chain(fitted.folder).plan.facts["bytes_per_token"]
    assert fitted.bits_per_byte * bytes_per_token == pytest.approx(fitted.validation_loss / math.log(2))
    assert fitted.sha256 == file_sha256(fitted.folder / "model.safetensors")
    assert (fitted.folder / "loss.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("threads", [2, 3])
def test_threads_change_nothing(corpus, backend, unbroken, tmp_path, threads):
    assert fit(*corpus, tmp_path / "run", config=TINY, threads=threads, backend=backend).head == unbroken.head


def test_the_back_ends_learn_alike_and_are_recorded(fitted, fitted_by_torch):
    assert fitted.loss == pytest.approx(fitted_by_torch.loss, rel=1e-3)
    links = (Chain(result.folder).checkpoints[0] for result in (fitted, fitted_by_torch))
    assert [(link.settings["backend"], link.settings["arithmetic"]) for link in links] == [("native", 1), ("torch", 2)]


def test_the_memory_is_reported_before_the_first_step(corpus, tmp_path, caplog):
    with caplog.at_level("INFO", "leantok_train"):
        fit(*corpus, tmp_path, config=TINY, steps=1)
    assert re.search(r"(?s)native back end, in \d\.\d MiB.*step 1:", caplog.text)


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"backend": "jax"}, "unknown backend 'jax'"), ({"backend": "native", "device": "cuda"}, "--backend torch")],
)
def test_a_back_end_that_cannot_serve_is_refused(corpus, tmp_path, options, cause):
    with pytest.raises(ValueError, match=cause):
        fit(*corpus, tmp_path / "run", config=TINY, **options)
    assert not (tmp_path / "run").exists()


def test_the_seed_changes_the_weights(corpus, fitted, tmp_path):
    assert fit(*corpus, tmp_path, config=TINY, seed=1).sha256 != fitted.sha256


@pytest.mark.skipif(sys.platform != "linux", reason="names Linux's loopback interface")
def test_torchrun_changes_nothing(command, corpus, backend, unbroken, python, tmp_path):
    processes = 3 if backend == "native" else 2
    if backend == "torch":  # they can also take over from one process
        fit(*corpus, tmp_path / "run", config=TINY, stop_at=3, backend=backend)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    launch = ["-m", "torch.distributed.run", "--nproc-per-node", processes, "--master-addr", "127.0.0.1"]
    done = python(*launch, "--master-port", port, *command, "--resume", env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"})
    assert done.returncode == 0, done.stderr
    assert done.stdout.count(unbroken.sha256) == 1
    assert same_outputs(tmp_path / "run", unbroken.folder)
    assert verify(tmp_path / "run")


def test_stopping_at_step_7_and_resuming_gives_the_unbroken_run(corpus, backend, unbroken, tmp_path):
    assert fit(*corpus, tmp_path, config=TINY, stop_at=7, backend=backend).step == 7
    assert "unfinished, at step 7" in verify(tmp_path).message
    fit(*corpus, tmp_path, resume=True)
    assert same_outputs(tmp_path, unbroken.folder)
    assert verify(tmp_path, replay=(7, 8))


@pytest.mark.usefixtures("no_plot")
def test_a_crash_before_any_rename_is_resumed_to_the_same_bits(corpus, tmp_path, monkeypatch):
    config = TINY | {"steps": 2, "checkpoint_every": 1, "batch_size": 1}
    unbroken, rename = fit(*corpus, tmp_path / "unbroken", config=config), os.replace
    for crash_at in itertools.count():
        calls, run = itertools.count(), tmp_path / str(crash_at)
        with monkeypatch.context() as patch:
            patch.setattr(os, "replace", lambda *a, c=calls, n=crash_at: sys.exit() if next(c) == n else rename(*a))
            patch.setattr(os, "remove", lambda _: None)  # a killed process cleans nothing up
            try:
                fit(*corpus, run, config=config)
                break
            except SystemExit:
                pass
        assert fit(*corpus, run, config=config, resume=True).head == unbroken.head
        assert verify(run)
        assert not list(run.rglob("*.partial"))
    assert crash_at > 10


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_live_trainer_keeps_its_folder_and_one_killed_by_9_is_resumed(command, corpus, tmp_path):
    with subprocess.Popen([sys.executable, *command, "--steps", "100", "--checkpoint-every", "6"]) as process:
        while process.poll() is None and not (tmp_path / "run/checkpoints/step-000006").exists():
            time.sleep(0.002)
        process.send_signal(signal.SIGSTOP)
        try:
            with pytest.raises(BlockingIOError, match="another trainer is writing to"):
                fit(*corpus, tmp_path / "run", resume=True)
        finally:
            process.kill()
    assert process.returncode == -signal.SIGKILL
    fit(*corpus, tmp_path / "run", resume=True)
    fit(*corpus, tmp_path / "unbroken", config=TINY, steps=100, checkpoint_every=6)
    assert same_outputs(tmp_path / "run", tmp_path / "unbroken")
    assert not (tmp_path / "run/.lock").exists()


def test_resuming_falls_back_from_a_damaged_checkpoint(corpus, fitted, tmp_path):
    fit(*corpus, tmp_path, config=TINY, stop_at=16)
    flip(tmp_path / "checkpoints/step-000016/optimizer.safetensors")
    with pytest.warns(UserWarning, match="damaged after .*000002-checkpoint"):
        fit(*corpus, tmp_path, resume=True)
    assert same_outputs(tmp_path, fitted.folder)


def test_resuming_with_anything_else_is_refused_by_name(corpus, sample_lines, tmp_path):
    tokens, tokenizer = corpus
    run, bare = tmp_path / "run", shutil.copy(tokens, tmp_path)  # without the manifest, which would tell by itself
    head = fit(bare, tokenizer, run, config=TINY, stop_at=1).head
    other = leantok.train_bpe(sample_lines, 600, pattern="marks", special_tokens=["<|endoftext|>"])
    assert other.vocab_size == 600
    with pytest.raises(ValueError, match="not the tokenizer file"):
        fit(bare, other, run, resume=True)
    with pytest.raises(ValueError, match="written by another tokenizer"):
        fit(tokens, other, tmp_path / "new")
    with pytest.raises(ValueError, match="seed was 0 and is 5"):
        fit(bare, tokenizer, run, resume=True, seed=5)
    with pytest.raises(ValueError, match="backend was native and is torch"):
        fit(bare, tokenizer, run, resume=True, backend="torch")
    with pytest.raises(FileExistsError, match="--resume"):
        fit(bare, tokenizer, run, config=TINY)
    np.fromfile(tokens, "<u2")[::-1].tofile(bare)
    with pytest.raises(ValueError, match="not the tokens file"):
        fit(bare, tokenizer, run, resume=True)
    other.save(run / "inputs/tokenizer.leantok")
    with pytest.raises(ValueError, match="not the tokenizer that the model was trained with"):
        generate(run, "a")
    assert Chain(run).head == head


@pytest.mark.parametrize(
    ("data", "cause"),
    [(bytes(101), "101 bytes"), (bytes(48), "too short"), (b"", "empty"), (bytes(98) + b"\x58\x02", "ID 600")],
)
def test_bad_tokens_are_refused_before_anything_is_written(corpus, tmp_path, data, cause):
    (tmp_path / "tokens.bin").write_bytes(data)
    with pytest.raises(ValueError, match=cause):
        fit(tmp_path / "tokens.bin", corpus[1], tmp_path / "run", config=TINY)
    assert not (tmp_path / "run").exists()


def test_one_window_of_tokens_is_enough(corpus, tmp_path):
    np.arange(25, dtype="<u2").tofile(tmp_path / "tokens.bin")
    result = fit(tmp_path / "tokens.bin", corpus[1], tmp_path / "run", config=TINY, steps=2)
    assert (result.step, result.validation_loss) == (2, None)


def test_a_loss_that_is_not_finite_stops_the_run_and_keeps_the_last_checkpoint(corpus, fitted, tmp_path, monkeypatch):
    step = Trainer.step

    def poisoned(trainer):
        if trainer.steps_done == 10:
            trainer.learner.read("norm.weight")[0] = math.inf
        return step(trainer)

    with monkeypatch.context() as patch, pytest.raises(ValueError, match="loss is nan at step 11"):
        patch.setattr(Trainer, "step", poisoned)
        fit(*corpus, tmp_path, config=TINY)
    assert "unfinished, at step 8" in verify(tmp_path).message
    assert fit(*corpus, tmp_path, resume=True).sha256 == fitted.sha256


def test_a_run_that_failed_before_its_first_checkpoint_can_be_started_again(corpus, fitted, backend, tmp_path):
    with pytest.raises(MemoryError, match="smaller model"):
        fit(*corpus, tmp_path, config=TINY, intermediate_size=2**50, backend=backend)
    with pytest.raises(ValueError, match="training stopped"):
        fit(*corpus, tmp_path, config=TINY, learning_rate=1e30, backend=backend)
    assert fit(*corpus, tmp_path, config=TINY).sha256 == fitted.sha256


def test_global_generators_are_neither_read_nor_changed(corpus, backend, unbroken, tmp_path):
    def draws_after(action):
        torch.manual_seed(7), np.random.seed(7), random.seed(7)
        action()
        return torch.rand(2).tolist(), np.random.rand(2).tolist(), random.random()

    def train_and_sample():
        assert fit(*corpus, tmp_path, config=TINY, backend=backend).sha256 == unbroken.sha256
        list(generate(tmp_path, "a", max_tokens=3))

    assert draws_after(train_and_sample) == draws_after(lambda: None)


def test_the_callers_torch_settings_change_nothing_and_come_back_even_after_an_error(corpus, fitted_by_torch, tmp_path):
    threads = torch.get_num_threads()
    torch.set_num_threads(3), torch.set_float32_matmul_precision("medium"), torch.set_default_dtype(torch.float64)
    try:
        with torch.no_grad(), torch.autocast("cpu"):
            assert fit(*corpus, tmp_path / "good", config=TINY, backend="torch").sha256 == fitted_by_torch.sha256
        with pytest.raises(ValueError, match="training stopped"):
            fit(*corpus, tmp_path / "bad", config=TINY, backend="torch", learning_rate=1e30)
        assert (torch.get_num_threads(), torch.get_float32_matmul_precision()) == (3, "medium")
        assert torch.backends.mkldnn.matmul.fp32_precision == "bf16"
    finally:
        torch.set_num_threads(threads), torch.set_float32_matmul_precision("highest")
        torch.set_default_dtype(torch.float32)


@pytest.mark.skipif(torch.backends.cpu.get_cpu_capability() not in ("AVX2", "AVX512"), reason="needs a choice of paths")
def test_portable_mode_overrides_the_choice_of_instructions(command, corpus, fitted_by_torch, python, tmp_path):
    switches = {"ATEN_CPU_CAPABILITY": "avx2", "MKL_CBWR": "AUTO"}
    done = python(*command, "--backend", "torch", "--portable", "--threads", 2, env=os.environ | switches)
    assert done.returncode == 0, done.stderr
    assert fitted_by_torch.sha256 not in done.stdout
    assert "processor" not in Chain(tmp_path / "run").checkpoints[0].facts["environment"]
    replayed = python("-m", "leantok_train", "verify", tmp_path / "run", "--replay", "--threads", 1)
    assert replayed.returncode == 0, replayed.stdout + replayed.stderr
    with pytest.raises(ValueError, match="too late for portable mode"):
        fit(*corpus, tmp_path / "late", backend="torch", portable=True)
    assert "ATEN_CPU_CAPABILITY" not in os.environ
