- kind: dbt_expectations.expect_column_values_to_not_be_null
  column: a
  rule: dbt_expectations.expect_column_values_to_not_be_null
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [2]]}
    - {verdict: fail, rows: [[1], [null]]}
    - {verdict: pass, rows: []}

- kind: dbt_expectations.expect_column_values_to_not_be_null
  column: a
  rule:
    dbt_expectations.expect_column_values_to_not_be_null: {row_condition: b > 0}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[null, 0], [null, null]]}
    - {verdict: fail, rows: [[null, 1]]}

- kind: dbt_expectations.expect_column_values_to_be_null
  column: a
  rule: dbt_expectations.expect_column_values_to_be_null
  columns: a int
  runs:
    - {verdict: pass, rows: [[null]]}
    - {verdict: fail, rows: [[1], [null]]}

- kind: dbt_expectations.expect_column_values_to_be_unique
  column: a
  rule: dbt_expectations.expect_column_values_to_be_unique
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [2], [null], [null]]}
    - {verdict: fail, rows: [[1], [1]]}

- kind: dbt_expectations.expect_column_values_to_be_unique
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_unique: {row_condition: b = 1}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, 1], [1, 2], [null, 1], [null, 1]]}
    - {verdict: fail, rows: [[1, 1], [1, 1]]}

- kind: dbt_expectations.expect_column_values_to_be_unique
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_unique: {row_condition: b = 1 or b = 2}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[null, 2], [null, 2]]}
    - {verdict: fail, rows: [[null, 1], [null, 1]]}
    - {verdict: fail, rows: [[1, 1], [1, 2]]}

- kind: dbt_expectations.expect_column_values_to_be_unique
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_unique: {config: {error_if: ">1", warn_if: ">0"}}
  columns: a int
  runs:
    - {verdict: warn, rows: [[1], [1], [1]]}
    - {verdict: fail, rows: [[1], [1], [2], [2]]}

- kind: dbt_expectations.expect_column_values_to_be_between
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_between: {min_value: 0, max_value: 10}
  columns: a int
  runs:
    - {verdict: pass, rows: [[0], [10], [null]]}
    - {verdict: fail, rows: [[-1]]}
    - {verdict: fail, rows: [[11]]}

- kind: dbt_expectations.expect_column_values_to_be_between
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_between: {min_value: 0, max_value: 1.5, strictly: true}
  columns: a double
  runs:
    - {verdict: pass, rows: [[0.1], [1.4]]}
    - {verdict: fail, rows: [[0]]}
    - {verdict: fail, rows: [[1.5]]}

- kind: dbt_expectations.expect_column_values_to_be_between
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_between: {min_value: "0", row_condition: b = 'x'}
  columns: a int, b string
  runs:
    - {verdict: pass, rows: [[0, x], [-1, y], [-1, null]]}
    - {verdict: fail, rows: [[-1, x]]}

- kind: dbt_expectations.expect_column_values_to_be_between
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_between: {min_value: 0, max_value: 10, config: {error_if: ">1", warn_if: ">0"}}
  columns: a int
  runs:
    - {verdict: warn, rows: [[-1], [5]]}
    - {verdict: fail, rows: [[-1], [11]]}

- kind: dbt_expectations.expect_column_values_to_be_between
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_between: {min_value: "'2020-01-01'", max_value: current_date}
  columns: a date
  runs:
    - {verdict: pass, rows: [[2020-01-01], [null]]}
    - {verdict: fail, rows: [[2019-12-31]]}
    - {verdict: fail, rows: [[<today+3d>]]}

- kind: dbt_expectations.expect_column_values_to_be_between
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_between: {min_value: 0, max_value: b}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, 1], [5, null]]}
    - {verdict: fail, rows: [[2, 1]]}
    - {verdict: fail, rows: [[-1, null]]}

- kind: dbt_expectations.expect_column_values_to_be_in_set
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_in_set: {value_set: [x, z]}
  columns: a string
  runs:
    - {verdict: pass, rows: [[x], [z]]}
    - {verdict: fail, rows: [[x], [w]]}
    - {verdict: fail, rows: [[x], [null]]}
    - {verdict: pass, rows: []}

- kind: dbt_expectations.expect_column_values_to_be_in_set
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_in_set: {value_set: [1, 2], quote_values: false}
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [2]]}
    - {verdict: fail, rows: [[3]]}
    - {verdict: fail, rows: [[null]]}

- kind: dbt_expectations.expect_column_values_to_be_in_set
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_in_set: {value_set: [1, 2]}
  columns: a string
  runs:
    - {verdict: pass, rows: [['1'], ['2']]}
    - {verdict: fail, rows: [['01']]}

- kind: dbt_expectations.expect_column_values_to_be_in_set
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_in_set: {value_set: [1, 2]}
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [2]]}
    - {verdict: fail, rows: [[3]]}

- kind: dbt_expectations.expect_column_values_to_be_in_set
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_in_set: {value_set: [true]}
  columns: a boolean
  runs:
    - {verdict: pass, rows: [[true]]}
    - {verdict: fail, rows: [[false]]}

- kind: dbt_expectations.expect_column_values_to_be_in_set
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_in_set: {value_set: [true], quote_values: false}
  columns: a boolean
  runs:
    - {verdict: pass, rows: [[true]]}
    - {verdict: fail, rows: [[false]]}

- kind: dbt_expectations.expect_column_values_to_be_in_set
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_in_set: {value_set: ["'x'", "upper('z')"], quote_values: false}
  columns: a string
  runs:
    - {verdict: pass, rows: [[x], [Z]]}
    - {verdict: fail, rows: [[z]]}
    - {verdict: fail, rows: [[null]]}

- kind: dbt_expectations.expect_column_values_to_be_in_set
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_in_set: {value_set: [x], row_condition: a is not null}
  columns: a string
  runs:
    - {verdict: pass, rows: [[x], [null]]}
    - {verdict: fail, rows: [[w]]}

- kind: dbt_expectations.expect_column_values_to_be_in_set
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_in_set: {value_set: [x], config: {error_if: ">1", warn_if: ">0"}}
  columns: a string
  runs:
    - {verdict: warn, rows: [[w], [x]]}
    - {verdict: fail, rows: [[w], [null]]}

- kind: dbt_expectations.expect_column_values_to_not_be_in_set
  column: a
  rule:
    dbt_expectations.expect_column_values_to_not_be_in_set: {value_set: [x, z]}
  columns: a string
  runs:
    - {verdict: pass, rows: [[w], [null]]}
    - {verdict: fail, rows: [[w], [z]]}

- kind: dbt_expectations.expect_column_values_to_not_be_in_set
  column: a
  rule:
    dbt_expectations.expect_column_values_to_not_be_in_set: {value_set: [0, 1 + 1], quote_values: false}
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [null]]}
    - {verdict: fail, rows: [[2]]}

- kind: dbt_expectations.expect_column_values_to_be_increasing
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_increasing: {sort_column: b}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[5, 2], [1, 1]]}
    - {verdict: fail, rows: [[1, 1], [1, 2]]}
    - {verdict: fail, rows: [[2, 1], [1, 2]]}
    - {verdict: pass, rows: [[5, 1], [null, 2], [1, 3]]}

- kind: dbt_expectations.expect_column_values_to_be_increasing
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_increasing: {sort_column: b, strictly: false, group_by: [c]}
  columns: a int, b int, c string
  runs:
    - {verdict: pass, rows: [[1, 1, x], [1, 2, x], [0, 3, z]]}
    - {verdict: fail, rows: [[1, 1, null], [0, 2, null]]}

- kind: dbt_expectations.expect_column_values_to_be_increasing
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_increasing: {sort_column: b, step: 2, row_condition: a > 0}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, 1], [0, 2], [3, 3]]}
    - {verdict: fail, rows: [[1, 1], [4, 2]]}

- kind: dbt_expectations.expect_column_values_to_be_increasing
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_increasing: {sort_column: b}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, 1], [2, null]]}
    - {verdict: fail, rows: [[2, 1], [1, null]]}

- kind: dbt_expectations.expect_column_values_to_be_increasing
  column: a
  rule: dbt_expectations.expect_column_values_to_be_increasing
  columns: a int
  runs:
    - {verdict: pass, rows: [[2], [1], [null], [null]]}
    - {verdict: fail, rows: [[1], [2], [1]]}

- kind: dbt_expectations.expect_column_values_to_be_decreasing
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_decreasing: {sort_column: b}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[2, 1], [1, 2], [null, 3]]}
    - {verdict: fail, rows: [[1, 1], [1, 2]]}
    - {verdict: fail, rows: [[1, 1], [2, 2]]}

- kind: dbt_expectations.expect_column_values_to_be_decreasing
  column: a
  rule:
    dbt_expectations.expect_column_values_to_be_decreasing: {sort_column: b, step: 1}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[2, 1], [1, 2]]}
    - {verdict: fail, rows: [[3, 1], [1, 2]]}

- kind: dbt_expectations.expect_column_pair_values_A_to_be_greater_than_B
  rule:
    dbt_expectations.expect_column_pair_values_A_to_be_greater_than_B: {column_A: a, column_B: b}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[2, 1], [null, 1], [1, null]]}
    - {verdict: fail, rows: [[1, 1]]}

- kind: dbt_expectations.expect_column_pair_values_A_to_be_greater_than_B
  rule:
    dbt_expectations.expect_column_pair_values_A_to_be_greater_than_B: {column_A: a, column_B: b + 1, or_equal: true}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[2, 1]]}
    - {verdict: fail, rows: [[1, 1]]}

- kind: dbt_expectations.expect_column_pair_values_to_be_equal
  rule:
    dbt_expectations.expect_column_pair_values_to_be_equal: {column_A: a, column_B: b}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, 1], [1, null]]}
    - {verdict: fail, rows: [[1, 2]]}

- kind: dbt_expectations.expect_column_pair_values_to_be_in_set
  rule:
    dbt_expectations.expect_column_pair_values_to_be_in_set: {column_A: a, column_B: b, value_pairs_set: [[1, "'x'"], [2, "'z'"]]}
  columns: a int, b string
  runs:
    - {verdict: pass, rows: [[1, x], [2, z], [1, null]]}
    - {verdict: fail, rows: [[1, z]]}
    - {verdict: fail, rows: [[3, null]]}

- kind: dbt_expectations.expect_compound_columns_to_be_unique
  rule:
    dbt_expectations.expect_compound_columns_to_be_unique: {column_list: [a, b]}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, 1], [1, 2], [null, null], [null, null]]}
    - {verdict: fail, rows: [[1, 1], [1, 1]]}
    - {verdict: fail, rows: [[1, null], [1, null]]}

- kind: dbt_expectations.expect_compound_columns_to_be_unique
  rule:
    dbt_expectations.expect_compound_columns_to_be_unique: {column_list: [a, b], ignore_row_if: any_value_is_missing, quote_columns: true}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, null], [1, null]]}
    - {verdict: fail, rows: [[1, 1], [1, 1]]}

- kind: dbt_expectations.expect_compound_columns_to_be_unique
  rule:
    dbt_expectations.expect_compound_columns_to_be_unique: {column_list: [a, lower(b)], row_condition: a > 0}
  columns: a int, b string
  runs:
    - {verdict: pass, rows: [[0, x], [0, x], [1, x], [1, z]]}
    - {verdict: fail, rows: [[1, x], [1, X]]}

- kind: dbt_expectations.expect_compound_columns_to_be_unique
  rule:
    dbt_expectations.expect_compound_columns_to_be_unique: {column_list: [a, b], config: {error_if: ">1", warn_if: ">0"}}
  columns: a int, b int
  runs:
    - {verdict: warn, rows: [[1, null], [1, null], [1, null]]}
    - {verdict: fail, rows: [[1, null], [1, null], [2, 2], [2, 2]]}

- kind: dbt_expectations.expect_select_column_values_to_be_unique_within_record
  rule:
    dbt_expectations.expect_select_column_values_to_be_unique_within_record: {column_list: [a, b]}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, 2], [null, null]]}
    - {verdict: fail, rows: [[1, 1]]}
    - {verdict: fail, rows: [[1, null]]}

- kind: dbt_expectations.expect_select_column_values_to_be_unique_within_record
  rule:
    dbt_expectations.expect_select_column_values_to_be_unique_within_record: {column_list: [a, b, c], ignore_row_if: any_value_is_missing}
  columns: a int, b int, c string
  runs:
    - {verdict: pass, rows: [[1, 1, null], [1, 2, x]]}
    - {verdict: fail, rows: [[1, 2, '1']]}

- kind: dbt_expectations.expression_is_true
  rule:
    dbt_expectations.expression_is_true: {expression: a > b}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[2, 1], [null, 1]]}
    - {verdict: fail, rows: [[1, 1]]}

- kind: dbt_expectations.expression_is_true
  rule:
    dbt_expectations.expression_is_true: {expression: sum(a) > 1, group_by_columns: [b]}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, 1], [1, 1], [null, 2]]}
    - {verdict: fail, rows: [[1, 1], [1, 2]]}

- kind: dbt_expectations.expression_is_true
  rule:
    dbt_expectations.expression_is_true: {expression: a + b, test_condition: = 3}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[2, 1]]}
    - {verdict: fail, rows: [[1, 1]]}

- kind: dbt_expectations.expression_between
  rule:
    dbt_expectations.expression_between: {expression: a + b, min_value: 1, max_value: 3}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[2, 1], [null, 9]]}
    - {verdict: fail, rows: [[2, 2]]}
