"""Settings, paths and files as Spark platforms have them."""

import sparkdq
from tests.faults.support import check, column, failed_ids, ids, positive, put


def test_escaped_string_literals_change_no_pattern(spark):
    rows = spark.sql("SELECT * FROM VALUES (1, '12'), (2, 'ab') AS t(id, code)")
    spark.conf.set("spark.sql.parser.escapedStringLiterals", "true")
    try:
        assert failed_ids(rows, [check("regex-match", column="code", pattern=r"^\d+$")]) == [2]
    finally:
        spark.conf.unset("spark.sql.parser.escapedStringLiterals")


def test_a_percent_encoded_partition_value_is_utf_8(spark):
    put("in/city=M%C3%BCnchen/a.parquet", {"id": [1]})
    put("in/city=Paris/a.parquet", {"id": [2]})
    result = sparkdq.validate("in", [check("is-contained-in", allowed_values={"city": ["München"]})], spark=spark)
    assert (column(result.pass_df(), "city"), ids(result.fail_df())) == (["München"], [2])


def test_a_url_with_one_slash_is_read(spark, folder):
    put("in/a.parquet", {"id": [1, -2]})
    assert failed_ids(f"file:{folder}/in", [positive("id")], spark=spark) == [-2]


def test_a_folder_marker_file_is_skipped():
    put("in/day=1/a.parquet", {"id": [1, -2]})
    put("in/day=1_$folder$", "")
    result = sparkdq.validate("in", [positive("id")])
    assert (ids(result.pass_df()), ids(result.fail_df())) == ([1], [-2])
