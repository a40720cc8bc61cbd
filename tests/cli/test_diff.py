import json
from pathlib import Path

import polars as pl
import pytest

OLD, NEW = "id,price,at\n1,10.00,a\n2,20.00,a\n3,30.00,a\n", "id,cost,at\n1,10.004,b\n2,21,b\n4,40,b\n"
KNOWN = "--key id --rename price=cost --ignore at"


@pytest.fixture(autouse=True)
def _files(folder):
    Path("old.csv").write_text(OLD)
    Path("new.csv").write_text(NEW)


def test_it_saves_the_differences_and_the_reports(sparkdq):
    status, out, _ = sparkdq(f"diff old.csv new.csv {KNOWN} --within 0.01 --output d.csv --report d.json")
    assert status == 1
    assert "cost changed in 1 row" in out
    report = json.loads(Path("d.json").read_text())
    assert [report[name] for name in ("missing", "extra", "changed", "columns")] == [1, 1, 1, {"cost": 1}]
    assert pl.read_csv("d.csv").sort("id").rows() == [
        (2, "changed", "cost", 20, 21),
        (3, "missing", None, None, None),
        (4, "extra", None, None, None),
    ]


def test_equal_tables_give_status_0_and_an_empty_output(sparkdq):
    assert sparkdq("diff old.csv old.csv --key id --output d.csv").status == 0
    assert Path("d.csv").read_text() == "id,change,column,old,new\n"


def test_each_side_may_be_read_in_its_own_way(sparkdq):
    pl.read_csv("old.csv").write_delta("table")
    pl.read_csv("old.csv").head(2).write_delta("table", mode="overwrite")
    assert "1 row missing" in sparkdq("diff table table --key id --old-read as-of=0").out
    assert "1 row extra" in sparkdq("diff table table --key id --new-read as-of=0").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("old.csv new.csv --key price", 'missing column "price"'),
        ("none.csv new.csv --key id", "the old rows: none.csv"),
        ("old.csv broken.csv --key id", "too many or too few fields"),
        ("old.csv new.csv --key id --within much", "--within takes a number"),
        ("old.csv new.csv --key id --rename price", "--rename takes"),
        ("old.csv new.csv --key id --output old.csv --overwrite", "would change an input"),
        ("old.csv new.csv --key id --output orders.csv", "it exists"),
        ("old.csv new.csv --key id --output d.csv --report d.xml", "must end in"),
        ("old.json new.csv --key id --report old.json", "would replace an input"),
    ],
)
def test_what_cannot_be_compared_gives_status_2_and_writes_nothing(sparkdq, folder, arguments, message):
    Path("broken.csv").write_text(f"{OLD}4,1,a,more\n")
    before = {path: path.read_bytes() for path in folder.iterdir()}
    status, _, err = sparkdq(f"diff {arguments}")
    assert (status, message in err) == (2, True), err
    assert {path: path.read_bytes() for path in folder.iterdir()} == before
