import json
import os

import pytest
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from leantok_train import Llama, LlamaConfig, fit, generate, verify
from leantok_train.record.chain import Chain

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")

# Large enough that kernels which add atomically would disagree with themselves.
CONFIG = {"steps": 20, "batch_size": 16, "micro_batch_size": 8, "checkpoint_every": 10, "learning_rate": 0.003}


@pytest.fixture(scope="module")
def on_gpu(corpus, tmp_path_factory):
    return fit(*corpus, tmp_path_factory.mktemp("cuda"), config=CONFIG, device="cuda")


def test_a_fresh_process_gets_the_same_weights_with_no_help_from_its_environment(corpus, on_gpu, python, tmp_path):
    (tmp_path / "config.json").write_text(json.dumps(CONFIG))
    bare = {name: value for name, value in os.environ.items() if name != "CUBLAS_WORKSPACE_CONFIG"}
    options = ["--config", tmp_path / "config.json", "--device", "cuda", "-o", tmp_path / "run"]
    done = python("-m", "leantok_train", "fit", corpus[0], "--tokenizer", corpus[1], *options, env=bare)
    assert on_gpu.sha256 in done.stdout, done.stderr


def test_the_cublas_workspace_is_set_before_cuda_starts(python):
    program = (
        "import os, torch; os.environ.pop('CUBLAS_WORKSPACE_CONFIG', None)\n"
        "from leantok_train.model.backend import open_backend; open_backend(None, 'cuda')\n"
        "print(os.environ['CUBLAS_WORKSPACE_CONFIG'], torch.cuda.is_initialized())"
    )
    assert python("-c", program).stdout.split() == [":4096:8", "False"]


def test_grouped_attention_in_float32_needs_no_math_kernel():
    model = Llama(LlamaConfig(50)).cuda()
    with sdpa_kernel(SDPBackend.EFFICIENT_ATTENTION):
        model(torch.zeros(2, 64, dtype=torch.int64, device="cuda")).sum().backward()
    assert model.layers[0].self_attn.k_proj.weight.grad.isfinite().all()


def test_resuming_gives_the_unbroken_run(corpus, on_gpu, tmp_path):
    fit(*corpus, tmp_path, config=CONFIG, device="cuda", stop_at=7)
    assert fit(*corpus, tmp_path, device="cuda", resume=True).sha256 == on_gpu.sha256


def test_a_replay_matches_on_the_gpu_and_is_another_environment_on_the_cpu(on_gpu):
    assert Chain(on_gpu.folder).checkpoints[0].facts["environment"]["gpu"] == torch.cuda.get_device_name()
    assert verify(on_gpu.folder, replay=True)
    assert verify(on_gpu.folder, replay=(10, 20))
    assert verify(on_gpu.folder, replay=True, device="cpu").status == "another environment"


def test_it_learns_as_the_cpu_does(corpus, on_gpu, tmp_path):
    assert fit(*corpus, tmp_path, config=CONFIG).loss == pytest.approx(on_gpu.loss, rel=0.01)


def test_generators_and_settings_are_left_as_they_were(corpus, on_gpu, tmp_path):
    before = torch.cuda.get_rng_state(), torch.get_rng_state()
    torch.set_float32_matmul_precision("high")
    try:
        assert fit(*corpus, tmp_path, config=CONFIG, device="cuda").sha256 == on_gpu.sha256
        assert "".join(generate(tmp_path, "a", max_tokens=5, device="cuda"))
        assert torch.get_float32_matmul_precision() == "high"
    finally:
        torch.set_float32_matmul_precision("highest")
    assert not torch.are_deterministic_algorithms_enabled()
    torch.testing.assert_close((torch.cuda.get_rng_state(), torch.get_rng_state()), before)
