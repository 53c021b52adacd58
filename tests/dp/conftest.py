import pytest
from support.dp_files import layout, oracle
from support.servers import FakeChat


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    """Runs and exports go to the working directory by default."""
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def data(tmp_path):
    return layout(tmp_path / "benchmark")


@pytest.fixture
def server():
    with FakeChat(oracle) as running:
        yield running
