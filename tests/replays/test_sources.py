"""Saved failed rows name their file or table."""

import duckdb
import polars as pl
import pytest

import sparkdq

NO_ROW_PASSES = [{"check": "sql-check", "check-id": "never", "condition": "id < 0"}]


@pytest.fixture(params=["polars", pytest.param("spark", marks=pytest.mark.spark)])
def session(request):
    return request.getfixturevalue("spark") if request.param == "spark" else None


def sources(data, tmp_path, checks=NO_ROW_PASSES, **options):
    result = sparkdq.validate(data, checks, **options)
    result.write(passed=tmp_path / "passed", failed=tmp_path / "failed")
    assert not [name for name in pl.read_parquet(tmp_path / "passed/*.parquet").columns if name.startswith("_dq_")]
    rows = pl.read_parquet(tmp_path / "failed/*.parquet")
    assert rows.columns[-1] == "_dq_source"
    return {int(id): source for id, source in rows.select("id", "_dq_source").rows()}


def test_each_row_of_a_parquet_folder_names_its_file_but_no_sensitive_partition(tmp_path, session):
    names = ["ssn=123/a b+%20.parquet", "ssn=123/é.parquet", "ssn=456/c.parquet"]
    for id, name in enumerate(names):
        (path := tmp_path / "in put" / name).parent.mkdir(parents=True, exist_ok=True)
        pl.DataFrame({"id": [id]} | ({"extra": [1]} if id == 2 else {})).write_parquet(path)

    found = sources(tmp_path / "in put", tmp_path, {"sensitive": ["ssn"], "checks": NO_ROW_PASSES}, spark=session)

    assert found == {id: f"{tmp_path}/in put/ssn=***/{name[8:]}" for id, name in enumerate(names)}


@pytest.mark.parametrize(
    "texts",
    [
        {"a.csv": "id,v\n0,x\n1,x\n", "b.csv": "id,v\n", "c.csv": "id,v\n2,x"},
        {"a.csv": "id,v\n\n0,x\n\n\n1,x\n", "c.csv": "id,v\n\n2,x\n"},
        {"a.csv": 'id,v\n0,"x\ny\nz"\n1,"x\r\ny"\n', "c.csv": 'id,v\n2,"x\ny"\n'},
        {"a.csv": "id,v\n0,x\n1,x,too many\n", "c.csv": "id,v\n2,x\n"},
        {"a.csv": "id,v\n0,x\n1,x\n", "c.csv": "v,id\nx,2\n"},
        {"a.jsonl": '{"id":0,"v":[1]}\n\n{"id":1}\n', "c.jsonl": '{"id":2}\n'},
    ],
    ids=["joined", "empty lines", "line breaks", "ragged", "two headers", "json"],
)
def test_each_row_of_text_files_names_its_file(tmp_path, texts):
    (tmp_path / "in").mkdir()
    for name, text in texts.items():
        (tmp_path / "in" / name).write_bytes(text.encode())
    first, *_, last = (str(tmp_path / "in" / name) for name in texts)

    assert sources(tmp_path / "in", tmp_path) == {0: first, 1: first, 2: last}


def test_one_file_is_named_without_its_sensitive_partition(tmp_path):
    (tmp_path / "ssn=123").mkdir()
    (tmp_path / "ssn=123/a.csv").write_text("id,ssn\n0,123\n")

    found = sources(tmp_path / "ssn=123/a.csv", tmp_path, {"sensitive": ["ssn"], "checks": NO_ROW_PASSES})

    assert found == {0: f"{tmp_path}/ssn=***/a.csv"}


def test_a_delta_table_is_named_as_a_whole(tmp_path):
    pl.DataFrame({"id": [0]}).write_delta(tmp_path / "t")

    assert sources(tmp_path / "t", tmp_path) == {0: str(tmp_path / "t")}


def test_rows_that_stay_in_their_database_name_their_table(tmp_path):
    connection = duckdb.connect(file := str(tmp_path / "shop.duckdb"))
    connection.execute("CREATE TABLE orders AS SELECT 0 AS id")
    connection.close()

    with sparkdq.validate(f"{file}#orders", NO_ROW_PASSES) as result:
        result.write(failed="table:held")

    assert duckdb.connect(file).sql("SELECT _dq_source FROM held").fetchall() == [(f"{file}#orders",)]


def test_a_frame_has_no_source_and_its_failed_frame_no_such_column(tmp_path):
    rows = pl.DataFrame({"id": [0]})

    assert sources(rows, tmp_path) == {0: None}
    assert "_dq_source" not in sparkdq.validate(rows, NO_ROW_PASSES).fail_df().columns


@pytest.mark.parametrize("name", ["held", "held.delta"])
def test_a_quarantine_from_before_the_column_can_be_appended_to(tmp_path, name):
    earlier = sparkdq.validate(pl.DataFrame({"id": [0]}), NO_ROW_PASSES).fail_df()
    (tmp_path / name).mkdir()
    earlier.write_delta(tmp_path / name) if "." in name else earlier.write_parquet(tmp_path / name / "a.parquet")
    pl.DataFrame({"id": [1]}).write_parquet(tmp_path / "new.parquet")

    sparkdq.validate(tmp_path / "new.parquet", NO_ROW_PASSES).write(failed=tmp_path / name, append=True)

    rows = sparkdq.io.open_source(tmp_path / name).frame.collect().sort("id")
    assert rows["_dq_source"].to_list() == [None, str(tmp_path / "new.parquet")]
