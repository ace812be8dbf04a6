"""Everything outside the settings that can change torch's bits: pinned where it can be, and recorded."""

from __future__ import annotations

import os
import platform
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import torch

# torch's kernels and MKL's each choose their instructions once, on first use, unless these say otherwise.
PORTABLE = {"ATEN_CPU_CAPABILITY": "default", "MKL_CBWR": "COMPATIBLE"}
_LIBRARY_SWITCHES = ("MKL_CBWR", "MKL_ENABLE_INSTRUCTIONS")
_CUDA_SWITCHES = ("CUBLAS_WORKSPACE_CONFIG", "NVIDIA_TF32_OVERRIDE", "TORCH_ALLOW_TF32_CUBLAS_OVERRIDE")
_CUBLAS_WORKSPACES = (":4096:8", ":16:8")  # those with which cuBLAS promises the same bits


def pin_instructions() -> None:
    """Hold this process to the instructions that every x86-64 processor has. It must not have computed yet."""
    before = {name: os.environ.get(name) for name in PORTABLE}
    os.environ.update(PORTABLE)
    if torch.backends.cpu.get_cpu_capability() == "DEFAULT":
        return
    for name, value in before.items():
        if value is None:
            del os.environ[name]
        else:
            os.environ[name] = value
    switches = " ".join(f"{name}={value}" for name, value in PORTABLE.items())
    raise ValueError(f"too late for portable mode: torch has already computed here; start Python with {switches}")


def open_device(name: str | torch.device) -> torch.device:
    """The device of that name, made ready for reproducible use."""
    kind, _, index = str(name).partition(":")
    if kind not in ("cpu", "cuda") or (index and not index.isdecimal()):
        raise ValueError(f"unknown device {str(name)!r}; choose cpu, cuda or cuda:N")
    if kind == "cpu":
        return torch.device("cpu")
    number, count = int(index or os.environ.get("LOCAL_RANK", "0")), torch.cuda.device_count()
    if number >= count:
        raise ValueError(f"device cuda:{number} is not available: torch {torch.__version__} sees {count} CUDA devices")
    if os.environ.get("CUBLAS_WORKSPACE_CONFIG") not in _CUBLAS_WORKSPACES:
        os.environ["CUBLAS_WORKSPACE_CONFIG"] = _CUBLAS_WORKSPACES[0]
    return torch.device("cuda", number)


@contextmanager
def exact_arithmetic(device: torch.device) -> Iterator[None]:
    """One thread for each operation, in full float32, by deterministic algorithms. The caller's settings come back."""
    with ExitStack() as restore:
        restore.callback(torch.set_num_threads, torch.get_num_threads())
        torch.set_num_threads(1)
        matmul: Any = torch.backends.cuda.matmul if device.type == "cuda" else torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
        restore.callback(setattr, matmul, "fp32_precision", matmul.fp32_precision)
        matmul.fp32_precision = "ieee"
        if device.type == "cuda":  # on one CPU thread every kernel is deterministic, and this call takes seconds
            restore.callback(
                torch.use_deterministic_algorithms,
                torch.are_deterministic_algorithms_enabled(),
                warn_only=torch.is_deterministic_algorithms_warn_only_enabled(),
            )
            torch.use_deterministic_algorithms(True)
        yield


def describe(device: torch.device) -> dict[str, str]:
    """What two runs must share for equal settings to promise equal bits."""
    facts = {"torch": str(torch.__version__), "device": device.type}
    if device.type == "cuda":
        return facts | {"gpu": torch.cuda.get_device_name(device)} | _switches(_CUDA_SWITCHES)
    facts |= {"system": platform.system(), "machine": platform.machine()}
    facts |= {"instructions": torch.backends.cpu.get_cpu_capability()} | _switches(_LIBRARY_SWITCHES)
    if facts["instructions"] != "DEFAULT" or facts.get("MKL_CBWR") != PORTABLE["MKL_CBWR"]:
        facts["processor"] = _processor()  # MKL chooses its kernels by maker and model
    return facts


def _switches(names: tuple[str, ...]) -> dict[str, str]:
    return {name: os.environ[name] for name in names if name in os.environ}


def _processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    if not cpuinfo.exists():
        return platform.processor()
    first = cpuinfo.read_text().partition("\n\n")[0]
    facts = {key.strip(): value.strip() for key, _, value in (line.partition(":") for line in first.splitlines())}
    keys = ("vendor_id", "cpu family", "model", "CPU implementer", "CPU part")
    return ", ".join(f"{key} {facts[key]}" for key in keys if key in facts)
