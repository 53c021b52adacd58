import pytest
from support.loopback import only_loopback

from privgauge.models import retries
from privgauge.polar.service import transport


@pytest.fixture(autouse=True)
def quick_and_local(monkeypatch):
    monkeypatch.setattr(retries, "FIRST_DELAY", 0.001)
    monkeypatch.setattr(transport, "SECONDS_PAST_THE_END", 0.2)
    with only_loopback():
        yield
