import json

import numpy as np
import pytest

from leantok_train.record.tensors import TensorFile, write_tensors

ARRAYS = {"b": np.arange(6, dtype=np.float32).reshape(2, 3), "a.weight": np.float32([0.5, -2])}


@pytest.mark.parametrize("mapped", [False, True])
def test_files_are_the_safetensors_librarys(tmp_path, mapped):
    save = pytest.importorskip("safetensors.numpy").save
    write_tensors(tmp_path / "ours", {name: array.data for name, array in ARRAYS.items()})
    assert (tmp_path / "ours").read_bytes() == save(ARRAYS, {"format": "pt"})
    (tmp_path / "theirs").write_bytes(save(ARRAYS | {"half": np.float16([1.5])}))
    found = {name: tensor.tolist() for name, tensor in TensorFile(tmp_path / "theirs", mapped=mapped).items()}
    assert found == {name: array.tolist() for name, array in ARRAYS.items()} | {"half": [1.5]}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"dtype": "I8"}, "w is I8"),
        ({"shape": [-2, -1]}, "malformed"),
        ({"shape": [3]}, "malformed"),
        ({"data_offsets": [-8, 0]}, "does not begin"),
        ({"shape": [4], "data_offsets": [0, 16]}, "header says"),
    ],
)
def test_a_header_that_does_not_fit_the_file_is_refused(tmp_path, change, cause):
    header = json.dumps({"w": {"dtype": "F32", "shape": [2], "data_offsets": [0, 8]} | change}).encode()
    (tmp_path / "file").write_bytes(len(header).to_bytes(8, "little") + header + bytes(8))
    with pytest.raises(ValueError, match=cause):
        TensorFile(tmp_path / "file")
