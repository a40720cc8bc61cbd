import pytest


@pytest.fixture
def lake(tmp_path, monkeypatch, request):
    """An empty working folder. A test with an Iceberg table among its parameters gets the catalog `lake` there."""
    monkeypatch.chdir(tmp_path)
    if "iceberg" in request.node.name:
        from pyiceberg.catalog import load_catalog

        settings = {"uri": f"sqlite:///{tmp_path}/catalog.db", "warehouse": f"file://{tmp_path}/warehouse"}
        for key, value in settings.items():
            monkeypatch.setenv(f"PYICEBERG_CATALOG__LAKE__{key.upper()}", value)
        load_catalog("lake", **settings).create_namespace("db")
