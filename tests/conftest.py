import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"


@pytest.fixture(autouse=True)
def no_outside_services(monkeypatch):
    """A developer's own keys and gateways must not be reached by any test."""
    for name in list(os.environ):
        if name.upper().endswith(("_API_KEY", "_BASE_URL", "_SERVING_API", "OLLAMA_HOST")):
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def conformance_data():
    """The folder of the benchmarks' own data, which is not part of this project."""
    folder = os.environ.get("PRIVGAUGE_CONFORMANCE_DATA")
    if not folder:
        pytest.skip("PRIVGAUGE_CONFORMANCE_DATA is not set")
    return Path(folder).resolve()
