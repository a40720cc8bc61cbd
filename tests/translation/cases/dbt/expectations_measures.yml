- kind: dbt_expectations.expect_column_min_to_be_between
  column: a
  rule:
    dbt_expectations.expect_column_min_to_be_between: {min_value: 1, max_value: 2}
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [9], [null]]}
    - {verdict: pass, rows: [[2]]}
    - {verdict: fail, rows: [[0], [1]]}
    - {verdict: fail, rows: [[3]]}
    - {verdict: pass, rows: [[null]]}
    - {verdict: pass, rows: []}

- kind: dbt_expectations.expect_column_min_to_be_between
  column: a
  rule:
    dbt_expectations.expect_column_min_to_be_between: {min_value: "'2020-01-01'"}
  columns: a date
  runs:
    - {verdict: pass, rows: [[2020-01-01]]}
    - {verdict: fail, rows: [[2019-12-31]]}
    - {verdict: pass, rows: [[null]]}

- kind: dbt_expectations.expect_column_max_to_be_between
  column: a
  rule:
    dbt_expectations.expect_column_max_to_be_between: {min_value: 1, max_value: 3, strictly: true}
  columns: a int
  runs:
    - {verdict: pass, rows: [[0], [2], [null]]}
    - {verdict: fail, rows: [[3]]}
    - {verdict: fail, rows: [[1]]}

- kind: dbt_expectations.expect_column_max_to_be_between
  column: a
  rule:
    dbt_expectations.expect_column_max_to_be_between: {max_value: current_date, group_by: [b]}
  columns: a date, b int
  runs:
    - {verdict: pass, rows: [[2020-01-01, 1], [null, 2]]}
    - {verdict: fail, rows: [[<today+3d>, null]]}
    - {verdict: pass, rows: []}

- kind: dbt_expectations.expect_column_mean_to_be_between
  column: a
  rule:
    dbt_expectations.expect_column_mean_to_be_between: {min_value: 1.5, max_value: 2}
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [2], [null]]}
    - {verdict: fail, rows: [[1], [1], [2]]}
    - {verdict: pass, rows: []}

- kind: dbt_expectations.expect_column_mean_to_be_between
  column: a
  rule:
    dbt_expectations.expect_column_mean_to_be_between: {min_value: 2, group_by: [b], row_condition: a > 0}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[2, 1], [0, 1], [null, 2]]}
    - {verdict: fail, rows: [[9, 1], [1, null]]}

- kind: dbt_expectations.expect_column_sum_to_be_between
  column: a
  rule:
    dbt_expectations.expect_column_sum_to_be_between: {min_value: 3}
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [2], [null]]}
    - {verdict: fail, rows: [[1], [1]]}
    - {verdict: pass, rows: [[null]]}

- kind: dbt_expectations.expect_column_median_to_be_between
  column: a
  rule:
    dbt_expectations.expect_column_median_to_be_between: {min_value: 1.5, max_value: 1.5}
  columns: a int
  runs:
    - {verdict: pass, rows: [[0], [1], [2], [9], [null]]}
    - {verdict: fail, rows: [[1], [2], [9]]}

- kind: dbt_expectations.expect_column_quantile_values_to_be_between
  column: a
  rule:
    dbt_expectations.expect_column_quantile_values_to_be_between: {quantile: 0.75, min_value: 2.5, max_value: 3}
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [3], [null]]}
    - {verdict: fail, rows: [[1], [2]]}

- kind: dbt_expectations.expect_column_stdev_to_be_between
  column: a
  rule:
    dbt_expectations.expect_column_stdev_to_be_between: {min_value: 0.9, max_value: 1}
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [2], [3], [null]]}
    - {verdict: fail, rows: [[1], [2]]}
    - {verdict: pass, rows: [[1]]}

- kind: dbt_expectations.expect_column_unique_value_count_to_be_between
  column: a
  rule:
    dbt_expectations.expect_column_unique_value_count_to_be_between: {min_value: 1, max_value: 2}
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [1], [2], [null]]}
    - {verdict: fail, rows: [[1], [2], [3]]}
    - {verdict: fail, rows: [[null]]}
    - {verdict: fail, rows: []}

- kind: dbt_expectations.expect_column_unique_value_count_to_be_between
  column: a
  rule:
    dbt_expectations.expect_column_unique_value_count_to_be_between: {min_value: 2, group_by: [b]}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, 1], [2, 1]]}
    - {verdict: fail, rows: [[1, 1], [2, 2]]}
    - {verdict: fail, rows: [[null, 1]]}
    - {verdict: pass, rows: []}

- kind: dbt_expectations.expect_column_proportion_of_unique_values_to_be_between
  column: a
  rule:
    dbt_expectations.expect_column_proportion_of_unique_values_to_be_between: {min_value: 0.5, max_value: 0.9}
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [1], [null], [null]]}
    - {verdict: fail, rows: [[1], [1], [1]]}
    - {verdict: fail, rows: [[1], [2]]}
    - {verdict: fail, rows: [[null]]}
    - {verdict: fail, rows: []}

- kind: dbt_expectations.expect_column_distinct_count_to_equal
  column: a
  rule:
    dbt_expectations.expect_column_distinct_count_to_equal: {value: 2}
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [1], [2], [null]]}
    - {verdict: fail, rows: [[1], [null]]}
    - {verdict: fail, rows: []}

- kind: dbt_expectations.expect_column_distinct_count_to_be_greater_than
  column: a
  rule:
    dbt_expectations.expect_column_distinct_count_to_be_greater_than: {value: 1}
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [2]]}
    - {verdict: fail, rows: [[1], [1], [null]]}

- kind: dbt_expectations.expect_column_distinct_count_to_be_less_than
  column: a
  rule:
    dbt_expectations.expect_column_distinct_count_to_be_less_than: {value: 2, group_by: [b]}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, 1], [null, 1], [2, 2]]}
    - {verdict: fail, rows: [[1, 1], [2, 1]]}

- kind: dbt_expectations.expect_column_distinct_values_to_be_in_set
  column: a
  rule:
    dbt_expectations.expect_column_distinct_values_to_be_in_set: {value_set: [x, z]}
  columns: a string
  runs:
    - {verdict: pass, rows: [[x], [x]]}
    - {verdict: fail, rows: [[w]]}
    - {verdict: fail, rows: [[x], [null]]}

- kind: dbt_expectations.expect_column_distinct_values_to_contain_set
  column: a
  rule:
    dbt_expectations.expect_column_distinct_values_to_contain_set: {value_set: [x, z]}
  columns: a string
  runs:
    - {verdict: pass, rows: [[x], [z], [w], [null]]}
    - {verdict: fail, rows: [[x]]}
    - {verdict: fail, rows: []}

- kind: dbt_expectations.expect_column_distinct_values_to_contain_set
  column: a
  rule:
    dbt_expectations.expect_column_distinct_values_to_contain_set: {value_set: [1, 2], quote_values: false, row_condition: b = 1}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, 1], [2, 1]]}
    - {verdict: fail, rows: [[1, 1], [2, 2]]}

- kind: dbt_expectations.expect_column_distinct_values_to_equal_set
  column: a
  rule:
    dbt_expectations.expect_column_distinct_values_to_equal_set: {value_set: [x, z]}
  columns: a string
  runs:
    - {verdict: pass, rows: [[x], [z], [z]]}
    - {verdict: fail, rows: [[x]]}
    - {verdict: fail, rows: [[x], [z], [w]]}
    - {verdict: fail, rows: [[x], [z], [null]]}

- kind: dbt_expectations.expect_column_most_common_value_to_be_in_set
  column: a
  rule:
    dbt_expectations.expect_column_most_common_value_to_be_in_set: {value_set: [x], top_n: 1}
  columns: a string
  runs:
    - {verdict: pass, rows: [[x], [x], [z]]}
    - {verdict: fail, rows: [[x], [z], [z]]}
    - {verdict: pass, rows: [[null], [null], [z]]}
    - {verdict: pass, rows: []}

- kind: dbt_expectations.expect_column_most_common_value_to_be_in_set
  column: a
  rule:
    dbt_expectations.expect_column_most_common_value_to_be_in_set: {value_set: [1], top_n: 2, quote_values: false, data_type: integer}
  columns: a int
  runs:
    - {verdict: pass, rows: [[2], [2], [1]]}
    - {verdict: fail, rows: [[1], [1], [2]]}

- kind: dbt_expectations.expect_multicolumn_sum_to_equal
  rule:
    dbt_expectations.expect_multicolumn_sum_to_equal: {column_list: [a, b], sum_total: 4}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, 2], [1, null]]}
    - {verdict: fail, rows: [[1, 2]]}
    - {verdict: pass, rows: [[1, null]]}

- kind: dbt_expectations.expect_multicolumn_sum_to_equal
  rule:
    dbt_expectations.expect_multicolumn_sum_to_equal: {column_list: [a, b], sum_total: c, group_by: [d]}
  columns: a int, b int, c int, d int
  runs:
    - {verdict: pass, rows: [[1, 2, 3, 1]]}
    - {verdict: fail, rows: [[1, 2, 4, 1], [1, 2, 2, 2]]}

- kind: dbt_expectations.expect_column_values_to_be_within_n_stdevs
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_within_n_stdevs: {group_by: [b], sigma_threshold: 1}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, 1], [1, 1], [2, 2], [2, 3], [null, 4]]}
    - {verdict: fail, rows: [[1, 1], [1, 2], [1, 3], [9, null]]}
    - {verdict: pass, rows: [[1, 1], [2, 2], [3, 3]]}
    - {verdict: pass, rows: []}

- kind: dbt_expectations.expect_column_values_to_be_within_n_moving_stdevs
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_within_n_moving_stdevs: {date_column_name: b}
  columns: a int, b date
  runs:
    - {verdict: pass, rows: [[10, <today-6d>], [12, <today-5d>], [10, <today-4d>], [11, <today-3d>], [null, <today-3d>]]}
    - {verdict: fail, rows: [[10, <today-6d>], [11, <today-5d>], [12, <today-4d>], [90000, <today-3d>]]}

- kind: dbt_expectations.expect_column_values_to_be_within_n_moving_stdevs
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_within_n_moving_stdevs: {date_column_name: b, take_diffs: false, take_logs: false, trend_periods: 2, test_periods: 6, sigma_threshold_upper: 1, group_by: [c]}
  columns: a int, b date, c int
  runs:
    - {verdict: pass, rows: [[1, <today-5d>, 1], [3, <today-4d>, 1], [0, <today-3d>, 1], [9, <today-3d>, 2]]}
    - {verdict: fail, rows: [[1, <today-5d>, 1], [3, <today-4d>, 1], [4, <today-3d>, 1]]}
    - {verdict: pass, rows: [[1, <today-12d>, 1], [3, <today-11d>, 1], [99, <today-10d>, 1]]}

- kind: dbt_expectations.expect_row_values_to_have_recent_data
  column: a
  rule:
    dbt_expectations.expect_row_values_to_have_recent_data: {datepart: day, interval: 2}
  columns: a timestamp_ntz
  runs:
    - {verdict: pass, rows: [["<now-1d>"], [null]]}
    - {verdict: fail, rows: [["<now-3d>"]]}
    - {verdict: fail, rows: [["<now-3d>"], ["<now+2d>"]]}
    - {verdict: fail, rows: [[null]]}
    - {verdict: fail, rows: []}

- kind: dbt_expectations.expect_row_values_to_have_recent_data
  column: a
  rule:
    dbt_expectations.expect_row_values_to_have_recent_data: {datepart: week, interval: 1, row_condition: b = 1}
  columns: a date, b int
  runs:
    - {verdict: pass, rows: [[<today-5d>, 1]]}
    - {verdict: fail, rows: [[<today-9d>, 1], [<today-2d>, 2]]}
    - {verdict: fail, rows: [[<today-2d>, 2]]}

- kind: dbt_expectations.expect_grouped_row_values_to_have_recent_data
  rule:
    dbt_expectations.expect_grouped_row_values_to_have_recent_data: {group_by: [b], timestamp_column: a, datepart: hour, interval: 48}
  columns: a timestamp_ntz, b int
  runs:
    - {verdict: pass, rows: [["<now-1d>", 1], ["<now-5d>", 1], [null, 2], ["<now-5d>", null]]}
    - {verdict: fail, rows: [["<now-1d>", 1], ["<now-3d>", 2], ["<now+2d>", 2]]}
    - {verdict: pass, rows: []}

- kind: dbt_expectations.expect_row_values_to_have_data_for_every_n_datepart
  rule:
    dbt_expectations.expect_row_values_to_have_data_for_every_n_datepart: {date_col: a}
  columns: a date
  runs:
    - {verdict: pass, rows: [[2024-01-01], [2024-01-02], [2024-01-02], [2024-01-03], [null]]}
    - {verdict: fail, rows: [[2024-01-01], [2024-01-04]]}

- kind: dbt_expectations.expect_row_values_to_have_data_for_every_n_datepart
  rule:
    dbt_expectations.expect_row_values_to_have_data_for_every_n_datepart: {date_col: a, test_start_date: "2024-01-02", test_end_date: "2024-01-04"}
  columns: a timestamp_ntz
  runs:
    - {verdict: pass, rows: [["2024-01-02T10:00:00"], ["2024-01-03T23:00:00"], ["2024-01-09T00:00:00"]]}
    - {verdict: fail, rows: [["2024-01-01T00:00:00"], ["2024-01-02T00:00:00"], ["2024-01-04T00:00:00"]]}
    - {verdict: fail, rows: []}

- kind: dbt_expectations.expect_row_values_to_have_data_for_every_n_datepart
  rule:
    dbt_expectations.expect_row_values_to_have_data_for_every_n_datepart: {date_col: a, test_start_date: "2024-01-02", row_condition: b = 1}
  columns: a date, b int
  runs:
    - {verdict: pass, rows: [[2023-01-01, 1], [2024-01-02, 1], [2024-01-04, 1], [2024-01-03, 1]]}
    - {verdict: fail, rows: [[2024-01-02, 2], [2024-01-03, 1], [2024-01-04, 1]]}

- kind: dbt_expectations.expect_row_values_to_have_data_for_every_n_datepart
  rule:
    dbt_expectations.expect_row_values_to_have_data_for_every_n_datepart: {date_col: a, config: {error_if: ">1"}}
  columns: a date
  runs:
    - {verdict: warn, rows: [[2024-01-01], [2024-01-03]]}
    - {verdict: fail, rows: [[2024-01-01], [2024-01-04]]}

- kind: dbt_expectations.expect_row_values_to_have_data_for_every_n_datepart
  rule:
    dbt_expectations.expect_row_values_to_have_data_for_every_n_datepart: {date_col: a, date_part: month}
  columns: a date
  runs:
    - {verdict: pass, rows: [[2023-12-01], [2024-01-20], [2024-02-05]]}
    - {verdict: fail, rows: [[2023-12-01], [2024-02-05]]}
    - {verdict: fail, rows: [[2023-12-02], [2024-01-20], [2024-02-05]]}
