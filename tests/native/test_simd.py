import pytest

from leantok._native.simd import levels


def test_each_level_of_the_machine_can_be_chosen(simd):
    assert levels.current() == simd


@pytest.mark.parametrize("setting", ["", "avx512", "AVX512"])
def test_the_setting_is_a_cap(monkeypatch, setting):
    monkeypatch.setenv("LEANTOK_SIMD", setting)
    assert levels.current() == levels.available()[-1]


def test_neon_means_portable_on_another_processor(monkeypatch):
    monkeypatch.setenv("LEANTOK_SIMD", "neon")
    assert levels.current() == ("neon" if "neon" in levels.available() else "portable")


def test_an_unknown_level_is_refused_by_name(monkeypatch):
    monkeypatch.setenv("LEANTOK_SIMD", "sse9")
    with pytest.raises(ValueError, match="LEANTOK_SIMD is 'sse9'; choose from portable"):
        levels.current()
