"""Titles, separators, padding and quotes: what could be read in two ways is refused."""

import csv
import io

import openpyxl
import pytest

from sparkdq.core.read_options import ReadOptions
from sparkdq.exceptions import DataAccessError
from sparkdq.io import open_source

WIDER = "id,amount,note\n" + "7,5,a\n" * 30


def texts(source):
    return source.frame.collect().drop("^_dq_(typed|null)_.*$").to_dict(as_series=False)


@pytest.fixture(params=["csv", "excel"])
def read_table(request, tmp_path):
    """Open comma-separated text as it is, or as the cells of a sheet."""

    def read_text(content, expected=(), **options):
        (tmp_path / "a.csv").write_text(content)
        return open_source(tmp_path / "a.csv", ReadOptions(**options).expecting(expected))

    def read_sheet(content, expected=(), **options):
        book = openpyxl.Workbook()
        for row in csv.reader(io.StringIO(content)):
            book.active.append([cell or None for cell in row])
        book.save(tmp_path / "book.xlsx")
        return open_source(tmp_path / "book.xlsx", ReadOptions(**options).expecting(expected))

    return read_text if request.param == "csv" else read_sheet


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        ("name\nSmith, John\nDoe, Jane\nRoe, Rick\n", "1 or 2"),
        ("Full name\nSmith, John\nDoe, Jane\nRoe, Rick\n", "1 or 2"),
        ("name,,\nAnn,London,UK\nBob,Paris,FR\nCy,Rome,IT\n", "1 or 2"),
        ("email,,\nann@x.com,London,UK\nbob@x.com,Paris,FR\n", "1 or 2"),
        ("name,\nAnn,see me\nBo,\nCy,\n", "1 or 2"),
        ("name,\nAnn,unknown\nBo,5\nCy,7\n", "1 or 2"),
        ("Name:,\nAnn,unknown\nBo,5\nCy,7\n", "1 or 2"),
        ("Full name,\n\nAnn,unknown\nBo,5\nCy,7\n", "1 or 3"),
        ("name,,\nAnn,unknown,none\nBo,5,6\nCy,7,8\n", "1 or 2"),
        ("name,age,,\nAnn,unknown,x,y\nBo,5,x,z\n", "1 or 2"),
        (",Q1,,Q2\nland,low,high,low\nNO,1,2,3\n", "1 or 2"),
        ("Our people\n\nAnn,Oslo\nBo,Rome\nCy,Lima\n", "1 or 3"),
        ("Report: people\n\nAnn,Oslo\nBo,Rome\nCy,Lima\n", "1 or 3"),
        ("Airlines\ncode,name\nAA,American\nDL,Delta\n", "1 or 2"),
        ("id\n1\n2\n" + WIDER, "1 or 4"),
        ("name\nAnn\nBo\n" + WIDER, "1 or 4"),
        ("id,amount\n" + "1,-5\n" * 10 + "\n" + WIDER, "1 or 13"),
        ("By,me\nOn,Monday\n\n" + WIDER, "1 or 4"),
        ("Report:,Sales\n\nid,n\n1,2\n", "1 or 3"),
        ("Report,Sales\n\ncode,name\nAA,American\n", "1 or 3"),
        ("# exported, by x\nid,n\n1,2\n", "1 or 2"),
    ],
)
def test_a_header_in_doubt_is_refused_with_each_line_that_it_could_be(read_table, content, lines):
    with pytest.raises(DataAccessError, match=rf"could be (line|row) {lines}\. Set `header`.*--header"):
        read_table(content)
    for line in map(int, lines.split(" or ")):
        assert read_table(content, header=line).description["header_line"] == line


def test_a_table_above_a_wider_one_is_never_a_title(read_table):
    content = "id,amount\n" + "1,-5\n" * 10 + WIDER
    if read_table.__name__ == "read_text":
        with pytest.raises(DataAccessError, match="line 1 or 12"):
            read_table(content)
    else:
        assert texts(read_table(content))["amount"] == ["-5"] * 10 + ["amount"] + ["5"] * 30


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("Amount\n\n" + WIDER, 3),
        ("Sales report\nAll regions\n\n" + WIDER, 4),
        ("Sales report\nExported,2024-01-31\n\n" + WIDER, 4),
        ("Report:,Sales\nBy:,me\n" + WIDER, 3),
        ("Our lands\n\nland,2019,2020\nNO,5.3,5.4\n", 3),
        (",name\nx,Ann\ny,Bo\n", 1),
        (",height,weight\nunit,cm,kg\nAnn,170,60\n", 1),
        ("#,name\n1,Ann\n2,Bo\n", 1),
        ("Name:,City:\nAnn,Oslo\nBo,Rome\n", 1),
        ("name,city\nAnn,Oslo\n\nBo,Rome\nCy,Lima\n", 1),
        ("id,n\n\n1,2\n3,4\n", 1),
    ],
)
def test_a_clear_header_is_found(read_table, content, line):
    assert read_table(content).description["header_line"] == line


def test_a_line_with_fewer_fields_than_every_record_is_a_title(read):
    assert read("Amount\n" + WIDER).description["header_line"] == 2


@pytest.mark.parametrize(
    ("content", "name", "line"),
    [
        ("Amount,,\n" + WIDER, "ID", 2),
        (",Q1,,Q2\nland,low,high,low\nNO,1,2,3\n", "land", 2),
        ("Our airlines\n\ncode,name\nAA,American\nDL,Delta\n", "code", 3),
    ],
)
def test_the_suites_columns_settle_which_line_is_the_header(read_table, content, name, line):
    assert read_table(content, expected=[name]).description["header_line"] == line
    with pytest.raises(DataAccessError, match=f"could be (line|row) 1 or {line}"):
        read_table(content, expected=["other"])


@pytest.mark.parametrize("top", ["Order,Order,Sales", "id,Sales,", "Order,Price,Remark"])
def test_a_header_of_two_rows_is_named_as_the_cause(read_table, top):
    content = f"{top}\n{WIDER}"
    with pytest.raises(DataAccessError, match=r'two rows: the column "amount" is named below (line|row) 1.*--header'):
        read_table(content, expected=["amount"])
    assert texts(read_table(content, expected=["amount"], header=2))["amount"] == ["5"] * 30


def test_a_line_that_names_a_column_of_the_suite_is_not_skipped(tmp_path):
    (tmp_path / "a.csv").write_text("name,\nAnn,unknown\nBo,5\n")
    with pytest.raises(DataAccessError, match="line 1 or 2"):
        open_source(tmp_path / "a.csv", ReadOptions().expecting(["Name"]))


def test_separators_that_fit_equally_are_refused(read):
    content = "name;price, EUR\nA;1,5\nB;2,5\n"
    with pytest.raises(DataAccessError, match=r'"," and ";" fit it equally.*`delimiter`.*--delimiter'):
        read(content)
    assert texts(read(content, delimiter=";"))["price, EUR"] == ["1,5", "2,5"]
    assert texts(read(content.replace(";", "\t"), "a.tsv"))["price, EUR"] == ["1,5", "2,5"]
    assert texts(read('id,"a;b"\n1,"x;y"\n'))["a;b"] == ["x;y"]


@pytest.mark.parametrize(
    ("content", "codes"),
    [
        ('id,code,"a, b, c, d"\n1, AB,x\n2,CD,y\n', [" AB", "CD"]),
        ("id, code\n1, AB\n2,CD\n", [" AB", "CD"]),
        ('id, code\n1,  AB\n2, " C, D"\n', [" AB", " C, D"]),
        ("code, id\n AB, 1\n", [" AB"]),
        ("id, code, n\n" + "1, AB, 1\n" * 200 + "2, CD,2\n", ["AB"] * 200 + [" CD"]),
    ],
    ids=["in-a-name", "not-throughout", "in-values", "first-field", "late"],
)
def test_only_a_space_that_follows_every_separator_is_padding(read, content, codes):
    assert texts(read(content))["code"] == codes


@pytest.mark.parametrize("separator", [",", "\t"])
@pytest.mark.parametrize(("above", "last"), [(0, "x"), (300, "x"), (0, '5" disk')])
def test_stray_quotes_do_not_swallow_records(read, separator, above, last):
    values = [*["x"] * above, '"Weird Al', "foo", '12"', last]
    content = "id,text,n\n" + "".join(f"{n},{value},1\n" for n, value in enumerate(values))
    content = content.replace(",", separator)
    with pytest.raises(DataAccessError, match=rf"quote on line {above + 2} .*`quoting`.*--quoting"):
        read(content)
    assert texts(read(content, quoting=False))["text"] == values
    assert len(texts(read(content, quoting=True))["text"]) == above + 2


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("last", ["", "ragged\n"], ids=["scanned", "split"])
@pytest.mark.parametrize(
    ("records", "line"),
    [
        ('2,"Weird,x\n3,foo,x\n4,12",x\n', 4),
        ('2,x,"Weird\nabc,x,12"\n', 4),
        ('2,x,"Weird\n3, x, 12"\n', 4),
        ('"2,x,y\n3",x,y\n', 4),
        ('2,",x\n3,",x\n', 4),
        ('2,"Weird,x\n3,short\n\n4,12",x\n', 4),
        ('2,"Weird,x,\n3,12",x,\n', 4),
        ('2,"Weird,x\n3,x,12"\n', 4),
        ('2,"Lee, Ann","Weird\n3,x,12"\n', 4),
        ('2,"a\nb","Weird\n3,x,12"\n', 4),
        ('2,"a\nb",x\n' * 1500 + '2,"Weird,x\n3,12",x\n', 3004),
    ],
    ids=["plain", "bad-id", "spaces", "first", "ditto", "short", "trailing", "askew", "comma", "same-record", "late"],
)
def test_a_real_line_break_does_not_excuse_stray_quotes(read, records, line, last, end):
    content = f'id,a,b\n1,"two\nlines",x\n{records}{last}'.replace("\n", end)
    with pytest.raises(DataAccessError, match=rf"quote on line {line} .*--quoting: to false if .* to true if"):
        read(content)


def test_a_stray_quote_in_the_header_does_not_swallow_records(read):
    content = 'id,"size\n1,12"\n2,5\n'
    with pytest.raises(DataAccessError, match=r"quote on line 1 .*--quoting"):
        read(content)
    assert texts(read(content, quoting=False))["id"] == ["1", "2"]
    assert list(texts(read('id,"size\nin inches"\n2,5\n'))) == ["id", "size\nin inches"]


def test_a_stray_quote_in_a_title_does_not_swallow_records(read):
    with pytest.raises(DataAccessError, match="could be line 1 or 4"):
        read('"Our disks\nid,n,size\n1,2,5"\nid,n,size\n2,3,4\n3,4,5\n')


@pytest.mark.parametrize("last", ["", "ragged\n"], ids=["scanned", "split"])
@pytest.mark.parametrize(
    "value", ["12 Main St\nSpringfield, IL", "a,b,c,d\ne,f,g,h", "Hi, Ann\n\nSo, then, bye\nYours, Bo"]
)
def test_a_value_whose_lines_are_no_records_is_read(read, value, last):
    assert texts(read(f'id,text,n\n1,"{value}",5\n2,x,6\n{last}'))["text"][:2] == [value, "x"]


def test_a_long_value_with_a_few_lines_like_records_is_read(read):
    value = "Two options:\n1) this, or that\n2) neither\nI chose the first.\nIt won."
    assert texts(read(f'id,text\n1,"{value}"\n'))["text"] == [value]


def test_prose_below_numbers_is_no_record(read):
    assert texts(read('id,text\n1,"a\nb, c"\n2,"d\ne"\n'))["text"] == ["a\nb, c", "d\ne"]


@pytest.mark.parametrize("ragged", ["", "x\n"])
def test_without_quoting_a_quote_is_part_of_its_value(read, ragged):
    found = texts(read('"a,b\n"1",""\n"2,y"\n' + ragged, quoting=False))
    assert (found['"a'][:2], found["b"][:2]) == (['"1"', '"2'], ['""', 'y"'])
