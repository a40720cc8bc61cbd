from contextlib import ExitStack

import pytest
from pyiceberg.catalog import load_catalog

from tests.loads.lakes import KINDS, Lake


@pytest.fixture
def lake_of(tmp_path, monkeypatch):
    """Makes a lake in a folder of its own, and goes there."""

    def make(kind, name="lake"):
        (folder := tmp_path / name).mkdir()
        monkeypatch.chdir(folder)
        if kind != "iceberg":
            return Lake(kind, None)
        settings = {"uri": f"sqlite:///{folder}/catalog.db", "warehouse": f"file://{folder}/warehouse"}
        for key, value in settings.items():
            monkeypatch.setenv(f"PYICEBERG_CATALOG__PROD__{key.upper()}", value)
        catalog = stack.enter_context(load_catalog("prod", **settings))
        catalog.create_namespace("shop")
        return Lake(kind, catalog)

    with ExitStack() as stack:
        yield make


@pytest.fixture(params=KINDS)
def lake(request, lake_of):
    return lake_of(request.param)
