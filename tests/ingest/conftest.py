import pytest

from tests.store.plants import new_plant


@pytest.fixture
def plant(tmp_path):
    return new_plant(tmp_path / "plant")


@pytest.fixture
def small_blocks(monkeypatch):
    """Read text a few lines at a time, as a large file is read."""
    monkeypatch.setattr("rcm.ingest.delimited.BLOCK_BYTES", 60)
    monkeypatch.setattr("rcm.ingest.delimited._PIECE_BYTES", 20)
    monkeypatch.setattr("rcm.ingest.delimited._SAMPLE_BYTES", 90)
