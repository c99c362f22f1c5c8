import pytest


@pytest.fixture
def client(connect, tmp_path):
    """Of a store with no model."""
    (tmp_path / "empty").mkdir()
    return connect(models=tmp_path / "empty")
