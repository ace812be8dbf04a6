import os

import pytest

from tests.conftest import NO_SHARED_DATA, ROOT

IN_A_TEST = "def test_it(): pytest.skip({!r})"


@pytest.mark.parametrize(
    ("code", "ci", "passes"),
    [
        (IN_A_TEST.format("no peer"), "true", False),
        ("pytest.importorskip('no_such_peer')", "true", False),
        (IN_A_TEST.format(NO_SHARED_DATA), "true", True),
        (IN_A_TEST.format("no peer"), "", True),
    ],
)
def test_an_unlisted_skip_fails_in_ci(python, tmp_path, code, ci, passes):
    (tmp_path / "test_skipping.py").write_text(f"import pytest\n{code}\n")
    env = os.environ | {"CI": ci, "PYTHONPATH": str(ROOT), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    result = python("-m", "pytest", "-p", "tests.conftest", cwd=tmp_path, env=env)
    assert (result.returncode == 0, "not in ALLOWED_SKIPS" in result.stdout) == (passes, not passes)
