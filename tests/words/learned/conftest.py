import pytest

from recipes.data import Data


@pytest.fixture(scope="session")
def gold(shared):
    return Data(shared / "data").gold
