"""safetensors files. The library copies a whole file to read or write it; here a tensor is mapped, or taken alone."""

from __future__ import annotations

import json
import math
import mmap
import os
from collections.abc import Iterator, Mapping
from typing import IO, Any, NamedTuple

from leantok._runtime.files import atomic_write
from leantok_train.model.weights import FLOAT_BYTES, Shapes, Tensor, shaped

MAX_HEADER_BYTES = 16 << 20
_LENGTH_BYTES = 8  # the header's length comes first, and the header is padded to a multiple of this
_ITEM_BYTES = {"F32": 4, "F16": 2, "BF16": 2}
_MOST_DIMENSIONS = 8


class _Entry(NamedTuple):
    dtype: str
    shape: tuple[int, ...]
    start: int  # in the file
    size: int


class TensorFile(Mapping[str, Tensor]):
    """The tensors of a file, as float32. Each is read when it is asked for; if `mapped`, it is used in place."""

    def __init__(self, path: str | os.PathLike[str], *, mapped: bool = False) -> None:
        self.path = path
        with open(path, "rb") as file:
            try:
                self._entries = _read_header(file)
            except (ValueError, RecursionError) as error:
                raise ValueError(f"{path} is not a safetensors file of float32 or 16-bit weights: {error}") from None
            self._map = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)) if mapped else None
        self.shapes: Shapes = {name: entry.shape for name, entry in self._entries.items()}

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, name: str) -> Tensor:
        dtype, shape, start, size = self._entries[name]
        if self._map is not None and dtype == "F32" and start % FLOAT_BYTES == 0:
            return shaped(self._map[start : start + size], shape)
        data = bytearray(size)
        with open(self.path, "rb") as file:
            file.seek(start)
            if file.readinto(data) != size:
                raise ValueError(f"{self.path} was cut short while it was being read")
        return shaped(data if dtype == "F32" else _widened(data, dtype), shape)


def write_tensors(path: str | os.PathLike[str], tensors: Mapping[str, Tensor]) -> None:
    """Write a file, whole or not at all."""
    with atomic_write(path) as file:
        file.writelines(serialized(tensors))


def serialized(tensors: Mapping[str, Tensor]) -> Iterator[bytes | memoryview]:
    """The parts of a file: the very bytes that the safetensors library writes."""
    header: dict[str, Any] = {"__metadata__": {"format": "pt"}}
    offset = 0
    for name, tensor in sorted(tensors.items()):
        header[name] = {"dtype": "F32", "shape": tensor.shape, "data_offsets": [offset, offset + tensor.nbytes]}
        offset += tensor.nbytes
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-len(text) % _LENGTH_BYTES)
    yield len(text).to_bytes(_LENGTH_BYTES, "little") + text
    yield from (tensors[name].cast("B") for name in sorted(tensors))


def _read_header(file: IO[bytes]) -> dict[str, _Entry]:
    length = int.from_bytes(file.read(_LENGTH_BYTES), "little")
    data_start, file_size = _LENGTH_BYTES + length, os.fstat(file.fileno()).st_size
    if length > MAX_HEADER_BYTES or data_start > file_size:
        raise ValueError(f"its header would have {length:,} bytes")
    if not isinstance(header := json.loads(file.read(length)), dict):
        raise ValueError("its header is not a JSON object")
    header.pop("__metadata__", None)
    entries = {name: _entry(name, fields, data_start) for name, fields in header.items()}
    end = data_start
    for name in sorted(entries, key=lambda name: entries[name].start):
        if entries[name].start != end:
            raise ValueError(f"{name} does not begin where the tensor before it ends")
        end += entries[name].size
    if end != file_size:
        raise ValueError(f"it has {file_size:,} bytes, where its header says {end:,}")
    return entries


def _entry(name: str, fields: Any, data_start: int) -> _Entry:
    match fields:
        case {"dtype": str(dtype), "shape": [*shape], "data_offsets": [int(start), int(stop)]}:
            if dtype not in _ITEM_BYTES:
                raise ValueError(f"{name} is {dtype}")
            is_shape = len(shape) <= _MOST_DIMENSIONS and all(type(length) is int and length > 0 for length in shape)
            if is_shape and math.prod(shape) * _ITEM_BYTES[dtype] == stop - start:
                return _Entry(dtype, tuple(shape), data_start + start, stop - start)
    raise ValueError(f"the entry of {name} is malformed")


def _widened(data: bytearray, dtype: str) -> Any:
    import numpy as np

    if dtype == "F16":
        return np.frombuffer(data, np.float16).astype(np.float32)
    return np.frombuffer(data, np.uint16).astype(np.uint32) << 16  # bfloat16 is the upper half of a float32
