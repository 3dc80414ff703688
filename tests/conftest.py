import gc

import pytest


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    """Each test gets an empty cache of facts. A command turns the collector off, so turn it back on."""
    monkeypatch.setenv("AIRFLOW_CODEMODS_CACHE", str(tmp_path_factory.mktemp("cache")))
    yield
    gc.enable()
