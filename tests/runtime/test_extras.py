import shlex
import sys
from importlib import metadata
from pathlib import Path

import pytest

from leantok._runtime.extras import install_command, require

METADATA = """Name: leantok
Requires-Dist: numpy>=1.24
Requires-Dist: parser<0.8,>=0.7; extra == "wiki"
Requires-Dist: xml>=0.7; extra == 'wiki'
Requires-Dist: ipadic==1.0.0; extra == "ja"
"""


@pytest.fixture
def installed(tmp_path, monkeypatch):
    (tmp_path / "METADATA").write_text(METADATA)
    monkeypatch.setattr(metadata, "distribution", lambda _: metadata.PathDistribution(tmp_path))
    monkeypatch.setattr(sys, "executable", "my env/python")
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setattr(sys, "platform", "linux")
    return tmp_path


def test_the_hint_names_this_python(installed):
    with pytest.raises(ModuleNotFoundError) as caught:
        require("absent_dictionary", "ja")
    assert str(caught.value).endswith("run: 'my env/python' -m pip install 'leantok[ja]'")


def test_on_windows_it_has_the_quotes_that_cmd_knows(installed, monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    assert install_command("ja") == '"my env/python" -m pip install "leantok[ja]"'


def test_uv_and_pipx_are_given_the_requirements_of_the_extra(installed):
    needed = ["parser<0.8,>=0.7", "xml>=0.7"]
    (installed / "INSTALLER").write_text("uv\n")
    assert shlex.split(install_command("wiki")) == ["uv", "pip", "install", "--python", "my env/python", *needed]
    (installed / "pipx_metadata.json").touch()
    assert shlex.split(install_command("wiki")) == ["pipx", "inject", installed.name, *needed]


def test_a_checkout_that_is_not_installed_is_named_by_its_folder(installed, monkeypatch):
    monkeypatch.setattr(metadata, "distribution", lambda _: metadata.Distribution.from_name("absent"))
    assert shlex.split(install_command("ja"))[-2:] == ["-e", f"{Path(__file__).parents[2]}[ja]"]
