import sparkdq
from sparkdq.checks import ColumnTypeCheck

KINDS = ("integer", "float", "decimal", "string", "boolean", "date", "timestamp", "array")


def kinds_of(data, columns):
    checks = [
        ColumnTypeCheck(check_id=f"{name} {kind}", column=name, kinds=[kind]) for name in columns for kind in KINDS
    ]
    return [each.check_id for each in sparkdq.validate(data, checks).report().checks if each.status == "passed"]


def test_a_type_has_one_kind_whatever_its_width(engine):
    rows = engine.frame("a tinyint, b float, c decimal(5,2), d timestamp_ntz, e string", [(1, 1.0, None, None, "1")])
    assert kinds_of(rows, "abcde") == ["a integer", "b float", "c decimal", "d timestamp", "e string"]


def test_a_text_files_column_has_each_kind_that_could_have_written_it(tmp_path):
    (path := tmp_path / "t.csv").write_text("a,b,c,d\n1,1.5,2024-01-31,\n")
    expected = ["a integer", "a float", "a decimal", "b float", "b decimal", "c string", "c date"]
    assert kinds_of(path, "abcd") == [*expected, *(f"d {kind}" for kind in KINDS)]
