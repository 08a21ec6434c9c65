import pytest

from tests.store.plants import DATABASES, new_plant


@pytest.fixture(params=DATABASES)
def plant(request, tmp_path):
    return new_plant(tmp_path / "plant", request.param)
