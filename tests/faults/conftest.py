import pytest

pytest.register_assert_rewrite("tests.faults.support")


@pytest.fixture(autouse=True)
def folder(tmp_path_factory, monkeypatch):
    # Not `tmp_path`, whose name would put the test's words into error messages.
    path = tmp_path_factory.mktemp("work")
    monkeypatch.chdir(path)
    return path


@pytest.fixture(params=["polars", pytest.param("spark", marks=pytest.mark.spark)])
def session(request):
    """What `validate` takes as `spark`, for each engine."""
    return request.getfixturevalue("spark") if request.param == "spark" else None
