import pytest

import sparkdq
from sparkdq.core.read_options import ReadOptions
from sparkdq.exceptions import DataAccessError
from sparkdq.io import open_source


def texts(source):
    return source.frame.collect().drop("^_dq_(typed_.*|null_.*|input_file)$").to_dict(as_series=False)


@pytest.fixture
def read_parts(tmp_path):
    def read_parts(*contents, **options):
        for n, content in enumerate(contents):
            (tmp_path / f"{n}.csv").write_bytes(content.encode())
        return open_source(tmp_path, ReadOptions(**options))

    return read_parts


@pytest.mark.parametrize(
    "content",
    [
        "Ann,17\nBo,23\n",
        "Ann,2019\nBo,23\n",
        "Ann,17\n",
        "Ann,2019,2020\nBo,2018,2021\n",
        "Ann,31 Jan 2024\nBo,1 Feb 2024\n",
        "Ann,$3.50\nBo,$4.00\n",
        "Ann,ann@example.com\nBo,bo@example.com\n",
        "Ann,Oslo\nBo,Oslo\nCy,Oslo\n",
    ],
)
def test_a_first_row_of_data_is_noticed_and_not_quoted(read, content):
    with pytest.raises(DataAccessError, match=r"line 1 looks like data.*`header`.*--header") as refusal:
        read(content)
    assert "Ann" not in str(refusal.value)
    assert texts(read(content, header=False))["_c0"] == [line.split(",")[0] for line in content.splitlines()]
    assert next(iter(texts(read(content, header=True)))) == "Ann"


@pytest.mark.parametrize(
    "content",
    ["land,2019,2020\nNO,5.3,5.4\n", "land,1/22/20,1/23/20\nNO,0,1\n", "land,1,2\nNO,yes,no\n", ",0,1\n0,5,6\n"],
)
def test_names_that_are_numbers_or_dates_are_still_names(read, content):
    assert len(read(content).frame.collect()) == 1


@pytest.mark.parametrize("above", [1, 300])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_the_header_is_on_the_line_that_is_given(read, above, end):
    source = read(('x,"y' + end) * above + f"a;b{end}1;2{end}", header=above + 1)
    assert (texts(source), source.description["header_line"]) == ({"a": ["1"], "b": ["2"]}, above + 1)


@pytest.mark.parametrize("line", [2, 9])
def test_a_line_that_holds_nothing_is_no_header(read, line):
    with pytest.raises(DataAccessError, match=f"line {line} is empty or missing"):
        read("a,b\n\n1,2\n", header=line)


@pytest.mark.parametrize("top", ["", "\ufeff", "sep=,\n"])
def test_without_a_header_the_first_value_is_whole(read, top):
    source = read(top + '"1",a\n2,b\n', header=False)
    assert (texts(source), source.description["types"]["_c0"]) == ({"_c0": ["1", "2"], "_c1": ["a", "b"]}, "bigint")


def test_without_a_header_a_short_first_line_is_a_broken_record(read):
    assert texts(read("x\n1,a\n2,b\n", header=False))["_dq_record"][0] == "line 1: expected 2 fields, found 1: x"


def test_a_part_of_text_without_a_header_is_noticed_and_not_quoted(read_parts):
    with pytest.raises(DataAccessError, match=r"1\.csv: its first row shares no name.*--header") as refusal:
        read_parts("name,city\nAnn,Oslo\n", "Secret,Rome\nCy,Lima\n")
    assert "Secret" not in str(refusal.value)


def test_parts_without_headers_are_matched_by_position(read_parts):
    assert texts(read_parts("1,a\n", "\ufeff2,b", "3,c\n", header=False)) == {"_c0": ["1", "2", "3"], "_c1": [*"abc"]}


def test_names_that_differ_in_case_between_files_are_one_column(read_parts):
    assert texts(read_parts("id,Amount\n1,5\n", "AMOUNT,ID\n6,2\n")) == {"id": ["1", "2"], "Amount": ["5", "6"]}


def test_names_that_differ_in_case_within_a_file_stay_apart(read_parts):
    assert texts(read_parts("a,A\n1,2\n", "A\n3\n")) == {"a": ["1", None], "A": ["2", "3"]}


def test_a_broken_record_names_its_own_file_and_line(read_parts):
    found = texts(read_parts("a,b\n1\n2,x", "a,b\n", 'a,b\n3,"x\ny"\n4\n', "a,b\n5\n", 'a,b\n6,"x\n', 'a,b\n7,y"\n'))
    assert found["a"] == [*"1234567"]
    places = [record.split(":")[0] for record in found["_dq_record"] if record]
    assert places == ["0.csv, line 2", "2.csv, line 4", "3.csv, line 2", "4.csv, line 2"]


def test_files_that_share_only_a_title_keep_their_own_headers(read_parts):
    assert texts(read_parts("Our list\na,b\n1,2\n", "Our list\nb,a\n4,3\n")) == {"a": ["1", "3"], "b": ["2", "4"]}


def test_many_partitions_are_one_table(tmp_path):
    for n in range(70):
        (tmp_path / f"k={n:02}").mkdir()
        (tmp_path / f"k={n:02}" / "0.csv").write_text(f"a,b\n{n},NA\n" if n < 69 else "c,A\nx,69\ny\n")
    found = texts(open_source(tmp_path))
    assert found["a"] == [*map(str, range(70)), None]
    assert (found["k"][:70], set(found["b"]), found["c"][69]) == ([f"{n:02}" for n in range(70)], {None}, "x")
    assert found["_dq_record"][70].endswith("0.csv, line 3: expected 2 fields, found 1: y")


def test_a_constant_in_sql_is_not_taken_for_a_name_in_the_first_row(tmp_path):
    (tmp_path / "a.csv").write_text("b,n\nTrue,x\nFalse,\n")
    assert sparkdq.validate(tmp_path / "a.csv", {"columns": {"n": {"required": True, "where": "b = TRUE"}}}).passed
