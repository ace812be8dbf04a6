import math

import pytest

from leantok_train import Llama, LlamaConfig, TrainConfig
from leantok_train.model.config import PRESETS, choose, configs_from


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"num_attention_heads": 0}, "num_attention_heads must be positive"),
        ({"num_key_value_heads": -1}, "num_key_value_heads must be positive"),
        ({"num_attention_heads": 10}, "must divide hidden_size"),
        ({"num_key_value_heads": 4}, "must divide num_attention_heads"),
        ({"hidden_size": 18}, "must be even, not 3"),
        ({"hidden_size": 192.0}, "whole number"),
        ({"rope_theta": math.nan}, "rope_theta must be a number"),
        ({"tie_word_embeddings": "no"}, "true or false"),
    ],
)
def test_an_impossible_shape_is_refused(fields, cause):
    with pytest.raises(ValueError, match=cause):
        LlamaConfig(300, **fields)


@pytest.mark.parametrize(
    "fields", [{"steps": 0}, {"seed": -1}, {"seed": 2**64}, {"beta2": 1}, {"steps": True}, {"steps": 10**400}]
)
def test_an_impossible_schedule_is_refused_by_name(fields):
    with pytest.raises(ValueError, match=next(iter(fields))):
        TrainConfig(**fields)


def test_the_rate_warms_up_then_follows_a_cosine():
    config = TrainConfig(steps=101, warmup_fraction=0.1, learning_rate=1, final_lr_fraction=0.2)
    rates = [config.learning_rate_at(step) for step in (1, 5, 10, 11, 56, 101)]
    assert rates == pytest.approx([0.1, 0.5, 1, 1, 0.6, 0.2])
    assert TrainConfig(steps=1).learning_rate_at(1) == TrainConfig.learning_rate


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_is_about_its_name_in_size(name):
    model = Llama(LlamaConfig(4096, **PRESETS[name]), seed=None)
    assert sum(parameter.numel() for parameter in model.parameters()) == pytest.approx(int(name[:-1]) * 1e6, rel=0.2)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_options_override_the_file_and_the_file_its_preset(tmp_path, encoding):
    path = tmp_path / "config.json"
    path.write_text('{"preset": "1M",\r\n "num_hidden_layers": 7, "steps": 3, "seed": 4}\r\n', encoding=encoding)
    shape, config = configs_from(choose(path, steps=9, seed=None, vocab_size=300))
    assert (shape.hidden_size, shape.num_hidden_layers, config.steps, config.seed) == (128, 7, 9, 4)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("steps = 3", "not a JSON file"), ("[]", "JSON object"), ('{"stepz": 3}', "stepz"), ('{"preset": 7}', "preset")],
)
def test_a_bad_config_file_is_refused(tmp_path, text, cause):
    (tmp_path / "config.json").write_text(text)
    with pytest.raises(ValueError, match=cause):
        choose(tmp_path / "config.json")
