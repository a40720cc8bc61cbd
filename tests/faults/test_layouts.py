"""However a file is laid out, each of its rows is checked, or the run says what to do."""

import re

import pytest
import xlsxwriter

import sparkdq
from sparkdq.exceptions import SparkDQError
from tests.faults.support import cli, contract, failed_ids, ids, or_refused, positive, put, saved

LATIN = "id,größe\n1,XL\n".encode("cp1252")


def test_a_csv_without_a_header_keeps_its_first_row():
    put("in.csv", "13.01.2024;Coffee;-3,50\n14.01.2024;Rent;-900,00\n15.01.2024;Pay;2000,00\n")
    with or_refused():
        assert saved("in.csv").to_series(1).to_list() == ["Coffee", "Rent", "Pay"]


def test_a_part_without_a_header_does_not_escape_the_checks():
    put("in/a.csv", "id,amount\n1,5\n")
    put("in/b.csv", "2,-5\n3,-7\n")
    with or_refused():
        summary = sparkdq.validate("in", [positive("amount")]).summary()
        assert (summary.passed_records, summary.failed_records) == (1, 2)


@pytest.mark.parametrize(
    ("ending", "first", "second"),
    [
        ("parquet", {"id": [1], "amount": [5]}, {"id": [2], "Amount": [-5]}),
        ("csv", "id,amount\n1,5\n", "id,Amount\n2,-5\n"),
        ("jsonl", '{"id": 1, "amount": 5}\n', '{"id": 2, "Amount": -5}\n'),
    ],
    ids=["parquet", "csv", "jsonl"],
)
def test_a_column_that_one_file_spells_in_another_case_is_still_checked(ending, first, second):
    put(f"in/a.{ending}", first)
    put(f"in/b.{ending}", second)
    with or_refused():
        assert failed_ids("in", [positive("amount")]) == [2]


@pytest.mark.parametrize("count", [2, 3])
def test_one_json_object_with_an_item_a_line_is_one_row(count):
    items = ",\n".join(f'{{"n":{n}}}' for n in range(count))
    rows = saved(put("in.json", f'{{"count":{count},"items":[{items}]}}\n'))
    assert rows.to_dicts() == [{"count": count, "items": [{"n": n} for n in range(count)]}]


@pytest.mark.parametrize(
    ("command", "content", "shown"),
    [
        ("profile", LATIN, "größe"),
        ("profile", "id,größe\n1,XL\n".encode("utf-16"), "größe"),
        ("suggest", 'id,visits\n1,"6,718"\n2,776\n3,"1,158"\n', "visits"),
        ("check", LATIN, "1 passed"),
        ("check", "id,day\n1,03/04/2024\n2,05/06/2024\n", "2 passed"),
    ],
    ids=["profile-cp1252", "profile-utf-16", "suggest-thousands", "contract-cp1252", "contract-day-or-month"],
)
def test_without_a_suite_a_file_is_read_or_the_advice_is_an_option_of_the_command(command, content, shown):
    rules = [contract("{name: id, logicalType: integer}")] if command == "check" else []
    try:
        assert shown in cli(command, *rules, put("in.csv", content)).stdout
    except SparkDQError as refusal:
        advised = set(re.findall("--[a-z-]+", str(refusal))) - {"--help"}
        assert advised, str(refusal)
        assert advised <= set(re.findall("--[a-z-]+", cli(command, "--help").stdout))


@pytest.mark.parametrize("sheets", [("Read me", "Orders"), ("Orders", "Read me")], ids=["notes-first", "data-first"])
def test_a_workbook_is_checked_on_the_one_sheet_that_has_the_columns(sheets):
    rows = {
        "Read me": [["About this export"], ["Amounts are in euros."]],
        "Orders": [["id", "amount"], [1, 5], [2, -5]],
    }
    with xlsxwriter.Workbook("book.xlsx") as book:
        for sheet in map(book.add_worksheet, sheets):
            for number, row in enumerate(rows[sheet.name]):
                sheet.write_row(number, 0, row)
    result = sparkdq.validate("book.xlsx", [positive("amount")])
    assert (ids(result.pass_df()), ids(result.fail_df())) == ([1], [2])
