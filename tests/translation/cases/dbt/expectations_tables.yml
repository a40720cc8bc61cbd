- kind: dbt_expectations.expect_table_row_count_to_be_between
  rule:
    dbt_expectations.expect_table_row_count_to_be_between: {min_value: 1, max_value: 2}
  columns: a int
  runs:
    - {verdict: pass, rows: [[null]]}
    - {verdict: pass, rows: [[1], [2]]}
    - {verdict: fail, rows: [[1], [2], [3]]}
    - {verdict: fail, rows: []}

- kind: dbt_expectations.expect_table_row_count_to_be_between
  rule:
    dbt_expectations.expect_table_row_count_to_be_between: {min_value: 1, strictly: true, row_condition: a > 0}
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [2]]}
    - {verdict: fail, rows: [[1], [0]]}

- kind: dbt_expectations.expect_table_row_count_to_be_between
  rule:
    dbt_expectations.expect_table_row_count_to_be_between: {min_value: 0, max_value: 1}
  columns: a int
  runs:
    - {verdict: pass, rows: []}
    - {verdict: fail, rows: [[1], [2]]}

- kind: dbt_expectations.expect_table_row_count_to_be_between
  rule:
    dbt_expectations.expect_table_row_count_to_be_between: {min_value: 2, group_by: [a]}
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [1], [null], [null]]}
    - {verdict: fail, rows: [[1], [1], [null]]}
    - {verdict: pass, rows: []}

- kind: dbt_expectations.expect_table_row_count_to_equal
  rule:
    dbt_expectations.expect_table_row_count_to_equal: {value: 2}
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [null]]}
    - {verdict: fail, rows: [[1]]}
    - {verdict: fail, rows: [[1], [2], [3]]}

- kind: dbt_expectations.expect_table_row_count_to_equal
  rule:
    dbt_expectations.expect_table_row_count_to_equal: {value: 0, row_condition: a < 0}
  columns: a int
  runs:
    - {verdict: pass, rows: [[1]]}
    - {verdict: fail, rows: [[-1]]}

- kind: dbt_expectations.expect_table_row_count_to_equal
  rule:
    dbt_expectations.expect_table_row_count_to_equal: {value: 1, group_by: [a]}
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [2]]}
    - {verdict: fail, rows: [[1], [1]]}
    - {verdict: pass, rows: []}

- kind: dbt_expectations.expect_table_row_count_to_equal_other_table
  rule:
    dbt_expectations.expect_table_row_count_to_equal_other_table: {compare_model: ref('u')}
  columns: a int
  others: {u: {columns: "a int", rows: [[1], [2]]}}
  runs:
    - {verdict: pass, rows: [[1], [null]]}
    - {verdict: fail, rows: [[1]]}
    - {verdict: fail, rows: []}

- kind: dbt_expectations.expect_table_row_count_to_equal_other_table
  rule:
    dbt_expectations.expect_table_row_count_to_equal_other_table: {compare_model: ref('u'), row_condition: a > 1}
  columns: a int
  others: {u: {columns: "a int", rows: [[1], [2]]}}
  runs:
    - {verdict: pass, rows: [[0], [0], [5]]}
    - {verdict: fail, rows: [[5], [5]]}

- kind: dbt_expectations.expect_table_row_count_to_equal_other_table
  rule:
    dbt_expectations.expect_table_row_count_to_equal_other_table: {compare_model: ref('u'), group_by: [a], compare_group_by: [b], compare_row_condition: b < 3}
  columns: a int
  others: {u: {columns: "b int", rows: [[1], [2], [3]]}}
  runs:
    - {verdict: pass, rows: [[1], [2]]}
    - {verdict: fail, rows: [[1], [1]]}
    - {verdict: fail, rows: [[1], [2], [null]]}

- kind: dbt_expectations.expect_table_row_count_to_equal_other_table
  rule:
    dbt_expectations.expect_table_row_count_to_equal_other_table: {compare_model: ref('u'), group_by: [a]}
  columns: a int
  others: {u: {columns: "a int", rows: [[1], [null]]}}
  runs:
    - {verdict: fail, rows: [[1], [null]]}

- kind: dbt_expectations.expect_table_row_count_to_equal_other_table_times_factor
  rule:
    dbt_expectations.expect_table_row_count_to_equal_other_table_times_factor: {compare_model: ref('u'), factor: 1.5}
  columns: a int
  others: {u: {columns: "a int", rows: [[1], [2]]}}
  runs:
    - {verdict: pass, rows: [[1], [2], [null]]}
    - {verdict: fail, rows: [[1], [2]]}

- kind: dbt_expectations.expect_column_distinct_count_to_equal_other_table
  column: a
  rule:
    dbt_expectations.expect_column_distinct_count_to_equal_other_table: {compare_model: ref('u'), compare_column_name: b}
  columns: a int
  others: {u: {columns: "b int", rows: [[1], [2]]}}
  runs:
    - {verdict: pass, rows: [[5], [6], [6], [null]]}
    - {verdict: fail, rows: [[5], [null]]}

- kind: dbt_expectations.expect_table_aggregation_to_equal_other_table
  rule:
    dbt_expectations.expect_table_aggregation_to_equal_other_table: {expression: sum(a), compare_model: ref('u'), compare_expression: sum(b), tolerance: 1}
  columns: a int
  others: {u: {columns: "b int", rows: [[1], [2]]}}
  runs:
    - {verdict: pass, rows: [[4], [null]]}
    - {verdict: pass, rows: [[2]]}
    - {verdict: fail, rows: [[5]]}
    - {verdict: fail, rows: [[null]]}

- kind: dbt_expectations.expect_table_aggregation_to_equal_other_table
  rule:
    dbt_expectations.expect_table_aggregation_to_equal_other_table: {expression: sum(a), compare_model: ref('u')}
  columns: a int
  others: {u: {columns: "a int", rows: [[0]]}}
  runs:
    - {verdict: pass, rows: [[null]]}
    - {verdict: fail, rows: [[1]]}

- kind: dbt_expectations.expect_table_aggregation_to_equal_other_table
  rule:
    dbt_expectations.expect_table_aggregation_to_equal_other_table: {expression: sum(a), compare_model: ref('u'), tolerance_percent: 0.2}
  columns: a int
  others: {u: {columns: "a int", rows: [[100]]}}
  runs:
    - {verdict: pass, rows: [[125]]}
    - {verdict: fail, rows: [[82]]}
    - {verdict: pass, rows: [[0]]}
    - {verdict: pass, rows: [[-5]]}

- kind: dbt_expectations.expect_table_aggregation_to_equal_other_table
  rule:
    dbt_expectations.expect_table_aggregation_to_equal_other_table: {expression: sum(a), compare_model: ref('u'), group_by: [b]}
  columns: a int, b int
  others: {u: {columns: "a int, b int", rows: [[3, 1], [0, 2]]}}
  runs:
    - {verdict: pass, rows: [[1, 1], [2, 1], [0, 3]]}
    - {verdict: fail, rows: [[3, 2]]}
    - {verdict: fail, rows: [[3, 1], [1, 3]]}

- kind: dbt_expectations.equal_expression
  rule:
    dbt_expectations.equal_expression: {expression: sum(a), compare_expression: sum(b)}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, 3], [2, null]]}
    - {verdict: fail, rows: [[1, 2]]}

- kind: dbt_expectations.expect_column_to_exist
  column: a
  rule: dbt_expectations.expect_column_to_exist
  columns: A int
  runs:
    - {verdict: pass, rows: [[null]]}

- kind: dbt_expectations.expect_column_to_exist
  column: a
  rule: dbt_expectations.expect_column_to_exist
  columns: b int
  runs:
    - {verdict: fail, rows: [[1]]}

- kind: dbt_expectations.expect_column_to_exist
  column: a
  rule:
    dbt_expectations.expect_column_to_exist: {column_index: 2}
  columns: b int, a int
  runs:
    - {verdict: pass, rows: [[1, 1]]}

- kind: dbt_expectations.expect_column_to_exist
  column: a
  rule:
    dbt_expectations.expect_column_to_exist: {column_index: 1}
  columns: b int, a int
  runs:
    - {verdict: fail, rows: [[1, 1]]}

- kind: dbt_expectations.expect_table_columns_to_contain_set
  rule:
    dbt_expectations.expect_table_columns_to_contain_set: {column_list: [a, B]}
  columns: a int, b int, c int
  runs:
    - {verdict: pass, rows: [[1, 1, null]]}

- kind: dbt_expectations.expect_table_columns_to_contain_set
  rule:
    dbt_expectations.expect_table_columns_to_contain_set: {column_list: [a, b], transform: lower}
  columns: a int
  runs:
    - {verdict: fail, rows: [[1]]}

- kind: dbt_expectations.expect_table_columns_to_not_contain_set
  rule:
    dbt_expectations.expect_table_columns_to_not_contain_set: {column_list: [b]}
  columns: a int
  runs:
    - {verdict: pass, rows: [[null]]}

- kind: dbt_expectations.expect_table_columns_to_not_contain_set
  rule:
    dbt_expectations.expect_table_columns_to_not_contain_set: {column_list: [B, c]}
  columns: a int, b int
  runs:
    - {verdict: fail, rows: [[1, 1]]}

- kind: dbt_expectations.expect_table_columns_to_match_set
  rule:
    dbt_expectations.expect_table_columns_to_match_set: {column_list: [b, A]}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, null]]}

- kind: dbt_expectations.expect_table_columns_to_match_set
  rule:
    dbt_expectations.expect_table_columns_to_match_set: {column_list: [a]}
  columns: a int, b int
  runs:
    - {verdict: fail, rows: [[1, 1]]}

- kind: dbt_expectations.expect_table_columns_to_match_set
  rule:
    dbt_expectations.expect_table_columns_to_match_set: {column_list: [a, b]}
  columns: a int
  runs:
    - {verdict: fail, rows: [[1]]}

- kind: dbt_expectations.expect_table_columns_to_match_ordered_list
  rule:
    dbt_expectations.expect_table_columns_to_match_ordered_list: {column_list: [a, b]}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, null]]}

- kind: dbt_expectations.expect_table_columns_to_match_ordered_list
  rule:
    dbt_expectations.expect_table_columns_to_match_ordered_list: {column_list: [b, a]}
  columns: a int, b int
  runs:
    - {verdict: fail, rows: [[1, 1]]}

- kind: dbt_expectations.expect_table_column_count_to_equal
  rule:
    dbt_expectations.expect_table_column_count_to_equal: {value: 2}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, null]]}

- kind: dbt_expectations.expect_table_column_count_to_equal
  rule:
    dbt_expectations.expect_table_column_count_to_equal: {value: 2}
  columns: a int
  runs:
    - {verdict: fail, rows: [[1]]}

- kind: dbt_expectations.expect_table_column_count_to_be_between
  rule:
    dbt_expectations.expect_table_column_count_to_be_between: {min_value: 1, max_value: 2}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, null]]}

- kind: dbt_expectations.expect_table_column_count_to_be_between
  rule:
    dbt_expectations.expect_table_column_count_to_be_between: {max_value: 1}
  columns: a int, b int
  runs:
    - {verdict: fail, rows: [[1, 1]]}

- kind: dbt_expectations.expect_table_column_count_to_be_between
  rule:
    dbt_expectations.expect_table_column_count_to_be_between: {min_value: 2, max_value: 0}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, 1]]}

- kind: dbt_expectations.expect_column_values_to_be_of_type
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_of_type: {column_type: date}
  columns: a date
  runs:
    - {verdict: pass, rows: [[2024-01-01], [null]]}

- kind: dbt_expectations.expect_column_values_to_be_of_type
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_of_type: {column_type: date}
  columns: a string
  runs:
    - {verdict: fail, rows: [[2024-01-01]]}

- kind: dbt_expectations.expect_column_values_to_be_of_type
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_of_type: {column_type: VARCHAR}
  columns: a string
  runs:
    - {verdict: pass, rows: [[x]]}

- kind: dbt_expectations.expect_column_values_to_be_of_type
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_of_type: {column_type: integer}
  columns: a bigint
  runs:
    - {verdict: fail, rows: [[1]]}

- kind: dbt_expectations.expect_column_values_to_be_in_type_list
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_in_type_list: {column_type_list: [integer, bigint]}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [null]]}

- kind: dbt_expectations.expect_column_values_to_be_in_type_list
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_in_type_list: {column_type_list: [integer, bigint]}
  columns: a double
  runs:
    - {verdict: fail, rows: [[1]]}

- kind: dbt_expectations.expect_column_values_to_be_of_type
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_of_type: {column_type: timestamp}
  columns: a timestamp_ntz
  runs:
    - {verdict: pass, rows: [[null]]}

- kind: dbt_expectations.expect_column_values_to_be_of_type
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_of_type: {column_type: timestamp}
  columns: a date
  runs:
    - {verdict: fail, rows: [[null]]}

- kind: dbt_expectations.expect_column_values_to_be_in_type_list
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_in_type_list: {column_type_list: [text, varchar]}
  columns: a string
  runs:
    - {verdict: pass, rows: [[x], [null]]}

- kind: dbt_expectations.expect_column_values_to_be_in_type_list
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_in_type_list: {column_type_list: [text, varchar]}
  columns: a int
  runs:
    - {verdict: fail, rows: [[1]]}
