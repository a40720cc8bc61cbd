import datetime as dt

import pytest

from tests.support.engines import check

# The column's type, the wanted type and format, the values that fit, and those that do not.
CASES = [
    (
        "string",
        "int",
        None,
        ["1", " -7 ", "+007", "1.0", "1e3", "0.0", "2147483647"],
        ["1.5", "2147483648", "", "1e-3", "1d", "x"],
    ),
    (
        "string",
        "bigint",
        None,
        ["9223372036854775807", "-9223372036854775808.0"],
        ["9223372036854775808", "1." + "0" * 50 + "1"],
    ),
    (
        "string",
        "decimal(5,2)",
        None,
        ["1.5", "999.99", "1.0500", "-.5", "1e-2", "0001"],
        ["1.005", "1000", "999.995", "1e-3", "NaN", "1,5", "1e-999999999"],
    ),
    (
        "string",
        "double",
        None,
        [
            "0.1",
            "1e308",
            "2e23",
            "1e23",
            "1.00000000000000e23",
            "5e-324",
            "0.30000000000000004",
            "9007199254740992",
            "1152921504606846976",
            "1.152921504606847e+18",
            "NaN",
            "-inf",
            " 0e0 ",
            "0.1" + "0" * 30,
        ],
        ["1e400", "1e-400", "9007199254740993", "9223372036854775807", "0.1234567890123456789", "1d", "0x1p3", ""],
    ),
    ("string", "float", None, ["0.1", "16777216", "3.4e38"], ["16777217", "0.123456789", "1e39", "1e-50"]),
    ("string", "boolean", None, ["true", "FALSE", "y", "0"], ["2", "maybe", ""]),
    (
        "string",
        "date",
        None,
        ["2024-02-29", " 2024-1-5 ", "2024-01-05 00:00:00"],
        ["2024-01-05 junk", "2024", "2024-01", "2024-01-05 10:00:00", "2023-02-29", "2024-01-05T"],
    ),
    (
        "string",
        "timestamp",
        None,
        ["2024-01-05", "2024-01-05 10:00", "2024-01-05T10:00:00.123456000+05:30"],
        ["2024", "10:00:00", "2024-01-05 24:00:00", "2024-02-30 10:00:00", "2024-01-05 10:00:00.1234567"],
    ),
    ("string", "timestamp_ntz", None, ["2024-01-05 10:00:00"], ["2024-01-05 10:00:00Z"]),
    ("string", "date", "dd/MM/yyyy", ["29/02/2024"], ["30/02/2024", "2024-01-05", "05/01/2024 junk", "5/1/2024"]),
    ("string", "date", "dd/MM/yyyy HH:mm", ["05/01/2024 00:00"], ["05/01/2024 10:00", "x"]),
    ("string", "timestamp", "HH:mm:ss.SSSSSSSSS", ["10:00:00.123456000"], ["10:00:00.123456789"]),
    ("int", "date", "yyyyMMdd", [20240105], [20241305, 2024]),
    ("int", "timestamp", None, [], [2024]),
    ("int", "boolean", None, [0, 1], [2]),
    ("int", "tinyint", None, [127], [128]),
    ("double", "int", None, [1.0, -0.0], [1.5, 3e9, "NaN", "inf"]),
    ("double", "bigint", None, [2.0**62], [2.0**63]),
    ("double", "decimal(5,2)", None, [0.1, 999.99], [1.005, 1000, "NaN"]),
    ("double", "float", None, [0.1, 0.5, "NaN", "inf"], [0.123456789, 1e300]),
    ("bigint", "double", None, [1, 2**53, 2**60], [2**53 + 1, 2**63 - 1]),
    ("decimal(30,20)", "double", None, ["0.1", "0"], ["0.12345678901234567891"]),
    ("decimal(6,3)", "decimal(5,2)", None, ["1.050"], ["1.005", "999.999"]),
    ("timestamp", "date", None, ["2024-01-05 00:00:00Z"], ["2024-01-05 10:00:00Z"]),
    ("date", "timestamp", "dd/MM/yyyy", ["2024-01-05"], []),
    ("array<int>", "int", None, [], [[1]]),
]


@pytest.mark.parametrize(("source", "type", "format", "good", "bad"), CASES)
def test_a_value_fits_a_type_only_without_loss(engine, source, type, format, good, bad):
    values = [None, *good, *bad]
    found = engine.failing(f"v {source}", values, c=check("type", columns=["v"], type=type, format=format))
    assert [values[row] for row in found["c"]] == bad


def test_a_text_file_is_judged_by_its_text(engine, tmp_path):
    path = tmp_path / "data.csv"
    path.write_text("id,v\n" + "".join(f"{id},{v}\n" for id, v in enumerate([*[20240105] * 30, 300, "yes", '" "'])))
    checks = {
        "int": check("type", type="int"),
        "boolean": check("type", type="boolean"),
        "date": check("type", type="date", format="yyyyMMdd"),
        "finite": check("finite"),
        "filled": check("not-blank"),
    }
    result = engine.open(path, [entry | {"check-id": id, "columns": ["v"]} for id, entry in checks.items()])
    counts = {each.check_id: each.failed_rows for each in result.report(samples=0).checks}
    assert counts == {"int": 2, "boolean": 32, "date": 3, "finite": 2, "filled": 1}


def test_a_year_has_only_its_own_days(engine):
    values = [f"2023-{month:02}-{day:02}" for month in range(14) for day in range(33)]
    days = {str(dt.date(2023, 1, 1) + dt.timedelta(count)) for count in range(365)}
    found = engine.failing("v string", values, c=check("type", columns=["v"], type="date"))
    assert [values[row] for row in found["c"]] == [value for value in values if value not in days]
