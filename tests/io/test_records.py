import csv
import gzip
import io
import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from sparkdq.exceptions import DataAccessError
from sparkdq.io import open_source
from sparkdq.io.text import regularity, splitting

CLEAN = "id,name,city\n1,Ann,Oslo\n2,Bo,\n3,Cy,Rome\n"


def texts(source):
    rows = source.frame.collect()
    return rows.drop("^_dq_(typed|null)_.*$").to_dict(as_series=False)


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.replace(",", separator) for separator in (",", ";", "\t", "|", ", ")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", ",\n", "\n\n", "\n  \n", "\n,,\n")),
        *(top + CLEAN for top in ("\ufeff", "People\n", "People,,\n,,\n", "By:,me\nOn:,Monday\n\n", "sep=,\n")),
        CLEAN.replace("\n", "\r\n", 2),
        CLEAN.rstrip(),
        '"id","name","city"\n"1","Ann","Oslo"\n"2","Bo",""\n"3","Cy","Rome"\n',
        '"id","name","city"\n"1","Ann","Oslo"\n"2","Bo","NA"\n"3","Cy","Rome"\n',
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(read, content):
    source = read(content)
    assert texts(source) == {
        "id": ["1", "2", "3"],
        "name": ["Ann", "Bo", "Cy"],
        "city": ["Oslo", None, "Rome"],
    }
    assert [name for name, text in source.texts.items() if text.parsed_column] == ["id"]


def test_the_description_says_how_the_file_was_read(read):
    found = read("Our people\n\n" + CLEAN.replace(",", ";") + "\n").description
    assert (found["delimiter"], found["header_line"], found["empty_rows"]) == (";", 3, 1)
    assert found["types"] == {"id": "bigint", "name": "string", "city": "string"}


def test_ragged_records_stay_in_place_with_their_line_and_text(read):
    source = read('a,b\n1,"two\nlines"\n2\n3,x,y\n4,"open\n5,disk\n6,z\n')
    assert texts(source)["a"] == ["1", "2", "3", "4", "5", "6"]
    assert texts(source)["_dq_record"] == [
        None,
        "line 4: expected 2 fields, found 1: 2",
        "line 5: expected 2 fields, found 3: 3,x,y",
        'line 6: a quoted field is not closed properly: 4,"open',
        None,
        None,
    ]


def test_a_short_record_far_down_is_not_padded(read):
    records = read("a,b\n" + "1,2\n" * 5000 + "3\n").frame.collect()["_dq_record"]
    assert records.drop_nulls().to_list() == ["line 5002: expected 2 fields, found 1: 3"]


def test_a_header_narrower_than_its_records_is_still_the_header(read):
    found = texts(read("a,b\n1,2,3\n4,5,6\n"))
    assert found["a"] == ["1", "4"]
    assert all(found["_dq_record"])


def test_one_longer_record_does_not_make_a_title_of_the_header(read):
    assert texts(read("name\nLee, Ann\nBo\nCy\n"))["name"] == ["Lee", "Bo", "Cy"]


def test_a_quote_inside_a_field_is_text(read):
    assert texts(read('a,b\n5" disk,x\n7" disk,y\n'))["a"] == ['5" disk', '7" disk']


def test_an_empty_line_of_a_single_column_is_a_missing_value(read):
    assert texts(read("a\n1\n\n2\n")) == {"a": ["1", None, "2"]}


def test_a_header_alone_gives_no_rows(read):
    assert texts(read("a,b\n")) == {"a": [], "b": []}


def test_odd_headers_give_distinct_columns(read):
    assert list(texts(read(",a,a,^a.*$,*,_dq_passed\n1,2,3,4,5,true\n"))) == ["_c0", "a", "a_2", "^a.*$", "*"]


@settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(st.just("k"), *[st.text('xé ,"\r\n', max_size=5)] * 2), max_size=20))
def test_whatever_a_csv_writer_wrote_is_read_back_across_blocks(read, monkeypatch, rows):
    monkeypatch.setattr(splitting, "_BLOCK", 64)
    monkeypatch.setattr(splitting, "LONGEST_RECORD", 32)
    content = io.StringIO()
    csv.writer(content).writerows([("a", "b", "c"), *rows])
    source = read(content.getvalue(), delimiter=",", quoting=True, null_values=[])
    assert source.frame.select("a", "b", "c").collect().rows() == rows


@settings(max_examples=60, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.tuples(*[st.lists(st.sampled_from(["x", " ", ",", '"', "\n", "\r\n"]), max_size=3).map("".join)] * 2)),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["", "\n", ",\n", " \n"]),
    st.sampled_from([None, True]),
)
def test_values_with_line_breaks_are_scanned_as_they_would_be_split(
    read, monkeypatch, rows, quoting, end, last, quotes_are_real
):
    content = io.StringIO()
    csv.writer(content, quoting=quoting, lineterminator=end).writerows([("a", "b"), *rows])

    def outcome():
        try:
            source = read(content.getvalue() + last, delimiter=",", header=True, quoting=quotes_are_real)
        except DataAccessError as refusal:
            return str(refusal)
        return texts(source), source.description

    with monkeypatch.context() as patch:
        patch.setattr(regularity, "_BLOCK", 16)
        scanned = outcome()
        patch.setattr("sparkdq.io.text.records.prove_regular", lambda *_: None)
        assert scanned == outcome()


def test_a_record_of_quoted_empty_fields_is_a_row_beside_an_empty_line(read):
    assert texts(read('a,b\n1,2\n\n"",""\n')) == {"a": ["1", None], "b": ["2", None]}


def test_a_short_record_of_a_wide_file_is_not_padded(read):
    header, row = ",".join(f"v{n}" for n in range(300)), ",".join(['"x,y"'] * 299)
    records = read(f"{header}\n{row},1\n{row}\n{row},1\n").frame.collect()["_dq_record"]
    assert [each and each[:38] for each in records] == [None, "line 3: expected 300 fields, found 299", None]


def test_another_encoding_is_read_when_given(read):
    assert texts(read("a,b\nü,é\n".encode("cp1252"), encoding="cp1252")) == {"a": ["ü"], "b": ["é"]}


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (b"", "a.csv", "is empty"),
        (b"", "a.parquet", "is empty"),
        (b"a,b\n1,2\n" * 9, "a.parquet", "not Parquet"),
        (b"a,b\n", "a.docx", "unknown format"),
        (b"a,b\n\xfc,2\n", "a.csv", "`encoding`"),
        pytest.param(b"a,b\n" + b"1,2\n" * 1_200_000 + b"\xfc,2\n", "a.csv", "`encoding`", id="late byte"),
        (CLEAN.encode("utf-16-le"), "a.csv", "`encoding`"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "a.csv.gz", "cut short"),
    ],
)
def test_an_unreadable_file_is_named_with_the_cause(read, content, name, cause):
    with pytest.raises(DataAccessError, match=f"{name}: .*{cause}"):
        read(content, name)


@pytest.mark.parametrize(("name", "cause"), [("a.csv", "no such file"), ("*.csv", "no file matches"), ("", "no data")])
def test_a_path_without_data_is_named(tmp_path, name, cause):
    with pytest.raises(DataAccessError, match=f"{tmp_path.name}.*{cause}"):
        open_source(tmp_path / name)


def test_importing_the_package_loads_no_engine():
    code = "import sys, sparkdq.io; print(sorted({'polars', 'pyspark'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"
