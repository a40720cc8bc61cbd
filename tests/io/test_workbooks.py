"""A workbook's cells by their stored types, its header, and the choice of its sheet."""

import datetime as dt
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter
from openpyxl.utils.datetime import CALENDAR_MAC_1904, CALENDAR_WINDOWS_1900

import sparkdq
from sparkdq.core.read_options import ReadOptions
from sparkdq.exceptions import DataAccessError, MissingColumnError
from sparkdq.io import open_source

POSITIVE = {"check": "numeric-min-check", "check-id": "c", "columns": ["amount"], "min-value": 0}
ORDERS = [["id", "amount"], [1, 5], [2, -5]]
NOTES = [["About this export"], ["Amounts are in euros."]]
both_epochs = pytest.mark.parametrize("epoch", [CALENDAR_WINDOWS_1900, CALENDAR_MAC_1904], ids=["1900", "1904"])


@pytest.fixture
def book(tmp_path):
    def save(**sheets):
        with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
        return tmp_path / "book.xlsx"

    return save


@pytest.fixture
def column(tmp_path):
    """Save cells as one column, and give its texts and its working type."""

    def read(cells, number_format=None, epoch=CALENDAR_WINDOWS_1900, **options):
        book = openpyxl.Workbook()
        book.epoch = epoch
        book.active.append(["v"])
        for row, value in enumerate(cells, 2):
            cell = book.active.cell(row, 1, value)
            cell.number_format = number_format or cell.number_format
            cell.data_type = "e" if str(value).startswith("#") else cell.data_type
        book.save(tmp_path / "book.xlsx")
        source = open_source(tmp_path / "book.xlsx", ReadOptions(**options))
        return source.frame.collect()["v"].to_list(), source.description["types"]["v"]

    return read


def rows_of(path, **options):
    source = open_source(path, ReadOptions(**options))
    return source.frame.select(list(source.texts)).collect().to_dict(as_series=False)


@pytest.mark.parametrize("codes", [["1E5", "12"], ["007", "120"], ["+49", "+33"], ["1.1", "1.10"]])
def test_text_that_a_number_would_change_stays_text(column, codes):
    assert column(codes) == (codes, "string")


def test_a_code_among_stored_numbers_keeps_the_column_text(column):
    assert column([120, "1E5", 7]) == (["120", "1E5", "7"], "string")


def test_amounts_stored_as_text_compare_as_numbers(column):
    assert column(["9.50", "10.00"]) == (["9.50", "10.00"], "double")
    assert column(["1E5"], types={"v": "double"}) == (["1E5"], "double")


def test_a_number_has_its_shortest_digits(column):
    texts, type = column([23500000.01, 0.1234567890123, 5, 1e15, 1.5e-12])
    assert (texts, type) == (["23500000.01", "0.1234567890123", "5", "1000000000000000", "1.5e-12"], "double")


@pytest.mark.parametrize("read", [{}, {"decimal-mark": ","}], ids=["found", "comma"])
def test_the_point_of_a_stored_number_never_marks_thousands(book, read):
    path = book(Data=[["amount", "other"], [1.459, "1,5"], [227, "2,5"], ["1,5", "3,5"], ["2,5", "4,5"], [3, "5,5"]])
    source = open_source(path, ReadOptions(**read))
    assert source.frame.collect()[source.texts["amount"].parsed_column].to_list()[:2] == [1.459, 227]


def test_the_decimal_mark_is_that_of_the_text_cells(book):
    source = open_source(book(Data=[["v"], [1.459], ["1,500"], ["2.000"]]), ReadOptions(decimal_mark=","))
    assert source.frame.collect()[source.texts["v"].parsed_column].to_list() == [1.459, 1.5, 2000]


@both_epochs
def test_durations_and_times_of_day_are_no_dates(column, epoch):
    durations = [dt.timedelta(hours=255, seconds=1.5), dt.timedelta(0), dt.timedelta(minutes=-15)]
    assert column(durations, "[h]:mm:ss", epoch) == (["255:00:01.500", "00:00:00", "-00:15:00"], "string")
    assert column([dt.time(0), dt.time(13, 5), -0.25], "h:mm", epoch)[0] == ["00:00:00", "13:05:00", "-06:00:00"]


@both_epochs
def test_dates_on_either_side_of_the_epoch_keep_their_day(column, epoch):
    days = [dt.date(1850, 3, 4), dt.date(1902, 1, 1), dt.date(2024, 2, 29), dt.date(9999, 12, 31)]
    assert column(days, epoch=epoch) == (list(map(str, days)), "date")
    times = [dt.datetime(1850, 3, 4, 6), dt.datetime(2024, 2, 29), dt.datetime(2024, 2, 29, 23, 59, 59)]
    assert column(times, epoch=epoch) == (list(map(str, times)), "timestamp_ntz")


@pytest.mark.parametrize("name", ["1900", "1904"])
def test_dates_before_the_epoch_of_an_xls_keep_their_day(name):
    epoch = {"1900": dt.datetime(1899, 12, 30), "1904": dt.datetime(1904, 1, 1)}[name]
    assert rows_of(Path(__file__).parent / "stored" / "xls" / f"{name}.xls") == {
        "day": [str(epoch.date() + dt.timedelta(days)) for days in (-18198, -2, 45351)],
        "at": [str(epoch + dt.timedelta(days)) for days in (-1.75, -2, 45351.5)],
        "clock": ["00:00:00", "12:00:00", "-06:00:00"],
    }


@pytest.mark.parametrize("error", ["#N/A", "#DIV/0!", "#SPILL!", "#CALC!", "#GETTING_DATA", "#YET_TO_COME!"])
def test_an_error_value_is_a_stray(column, error):
    assert column([1, error, 3]) == (["1", error, "3"], "bigint")


def test_a_duration_that_no_clock_holds_is_refused(column):
    with pytest.raises(DataAccessError, match="formatted as a duration"):
        column([1e300], "[h]:mm")


def test_a_sheet_may_have_no_header(book):
    path = book(Data=[["Coffee", -3.5], ["Rent", -900], ["Pay", 2000]])
    with pytest.raises(DataAccessError, match=r'row 1 of the sheet "Data" looks like data.*--header'):
        rows_of(path)
    assert rows_of(path, header=False) == {"_c0": ["Coffee", "Rent", "Pay"], "_c1": ["-3.5", "-900", "2000"]}


def test_a_header_is_on_the_row_that_the_sheet_shows(book):
    path = book(Data=[[], ["made", "today"], ["id", "amount"], [1, 5]])
    assert rows_of(path, header=3) == {"id": ["1"], "amount": ["5"]}
    assert rows_of(path, header=True) == {"made": ["id", "1"], "today": ["amount", "5"]}
    for row in (1, 5):
        with pytest.raises(DataAccessError, match="no header"):
            rows_of(path, header=row)


def test_a_header_alone_is_a_table_without_rows(book):
    assert rows_of(book(Data=ORDERS[:1])) == {"id": [], "amount": []}


@pytest.mark.parametrize("check", [POSITIVE, {"check": "sql-check", "check-id": "c", "condition": "abs(ID) < Amount"}])
def test_the_sheet_with_the_suites_columns_is_checked(book, check):
    path = book(Notes=NOTES, People=[["id", "name"], [1, "Ann"]], Orders=ORDERS)
    assert sparkdq.validate(path, [check]).fail_df().collect()["id"].cast(int).to_list() == [2]


def test_a_sheet_is_not_guessed(book):
    with pytest.raises(DataAccessError, match=r'several sheets have the suite.*--sheet, to one of "May", "June"\.'):
        sparkdq.validate(book(Notes=NOTES, May=ORDERS, June=ORDERS), [POSITIVE])
    with pytest.raises(DataAccessError, match=r"none has the suite's columns. Set `sheet`"):
        sparkdq.validate(book(Notes=NOTES, More=NOTES), [POSITIVE])
    with pytest.raises(DataAccessError, match="none has the suite's columns"):
        sparkdq.validate(book(A=[["id"], [1]], B=[["amount"], [1]]), [POSITIVE | {"columns": ["id", "amount"]}])


def test_a_column_that_no_sheet_has_is_reported_as_missing(book):
    with pytest.raises(MissingColumnError, match='Did you mean "amount"'):
        sparkdq.validate(book(Notes=NOTES, Orders=ORDERS), [POSITIVE | {"columns": ["id", "amuont"]}])


def test_a_reference_is_the_sheet_with_the_columns_that_are_looked_up(book):
    path = book(Orders=ORDERS, Known=[["code"], [1]])
    known = {"check": "reference-check", "check-id": "c", "columns": ["id"], "reference-columns": ["code"]}
    result = sparkdq.validate(path, [known | {"reference-dataset": "known"}], references={"known": path})
    assert result.fail_df().collect()["id"].cast(int).to_list() == [2]


def test_a_run_on_spark_takes_read_options_too(spark_engine, book):
    path = book(Notes=NOTES, Orders=[["Orders", "of May"], *ORDERS])
    result = sparkdq.validate(path, [POSITIVE], read={"header": 2}, spark=spark_engine.session)
    assert (result.summary().passed_records, result.summary().failed_records) == (1, 1)


def test_a_chart_is_no_sheet_of_data(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        chart = book.add_chart({"type": "bar"})
        chart.add_series({"values": "=Data!$A$2:$A$2"})
        book.add_chartsheet("Chart").set_chart(chart)
        book.add_worksheet("Data").write_column(0, 0, ["v", 1])
    assert rows_of(tmp_path / "book.xlsx") == {"v": ["1"]}
    with pytest.raises(DataAccessError, match=r'to one of "Data"\.'):
        rows_of(tmp_path / "book.xlsx", sheet="Chart")
