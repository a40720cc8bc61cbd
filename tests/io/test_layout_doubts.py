"""Titles, separators, padding and quotes: what could be read in two ways is refused."""

import csv
import io

import openpyxl
import pytest

from sparkdq.core.reading import ReadOptions
from sparkdq.exceptions import DataAccessError
from sparkdq.io import open_source

WIDER = "id,amount,note\n" + "7,5,a\n" * 30


def texts(source):
    return source.frame.collect().drop("^_dq_(typed|null)_.*$").to_dict(as_series=False)


@pytest.fixture(params=["csv", "excel"])
def read_table(request, read, tmp_path):
    """Open comma-separated text as it is, or as the cells of a sheet."""

    def read_sheet(content, **options):
        book = openpyxl.Workbook()
        for row in csv.reader(io.StringIO(content)):
            book.active.append([cell or None for cell in row])
        book.save(tmp_path / "book.xlsx")
        return open_source(tmp_path / "book.xlsx", ReadOptions(**options))

    return read if request.param == "csv" else read_sheet


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        ("name\nSmith, John\nDoe, Jane\nRoe, Rick\n", "1 or 2"),
        ("Full name\nSmith, John\nDoe, Jane\nRoe, Rick\n", "1 or 2"),
        ("name,,\nAnn,London,UK\nBob,Paris,FR\nCy,Rome,IT\n", "1 or 2"),
        ("email,,\nann@x.com,London,UK\nbob@x.com,Paris,FR\n", "1 or 2"),
        ("name,\nAnn,see me\nBo,\nCy,\n", "1 or 2"),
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


def test_a_table_above_a_wider_one_is_never_a_title(read, read_table):
    content = "id,amount\n" + "1,-5\n" * 10 + WIDER
    if read_table is read:
        with pytest.raises(DataAccessError, match="line 1 or 12"):
            read_table(content)
    else:
        assert texts(read_table(content))["amount"] == ["-5"] * 10 + ["amount"] + ["5"] * 30


@pytest.mark.parametrize(
    ("content", "line"),
    [
        ("Amount\n" + WIDER, 2),
        ("Sales report\nAll regions\n\n" + WIDER, 4),
        ("Sales report\nExported,2024-01-31\n\n" + WIDER, 4),
        ("Report:,Sales\nBy:,me\n" + WIDER, 3),
        ("Our lands\nland,2019,2020\nNO,5.3,5.4\n", 2),
        (",Q1,,Q2\nland,low,high,low\nNO,1,2,3\n", 2),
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


def test_one_ordinary_value_with_a_line_break_shows_that_quotes_are_real(read):
    assert texts(read('id,text\n1,"a\nb, c"\n2,"d\ne"\n'))["text"] == ["a\nb, c", "d\ne"]


@pytest.mark.parametrize("ragged", ["", "x\n"])
def test_without_quoting_a_quote_is_part_of_its_value(read, ragged):
    found = texts(read('"a,b\n"1",""\n"2,y"\n' + ragged, quoting=False))
    assert (found['"a'][:2], found["b"][:2]) == (['"1"', '"2'], ['""', 'y"'])
