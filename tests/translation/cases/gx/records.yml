- kind: expect_column_pair_values_to_be_equal
  rule: {column_A: a, column_B: b}
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[1, 1], [null, null]]}
    - {verdict: pass, rows: []}
    - {verdict: fail, rows: [[1, 2]]}
    - {verdict: fail, rows: [[1, null]]}

- kind: expect_column_pair_values_to_be_equal
  rule: {column_A: a, column_B: b, ignore_row_if: either_value_is_missing, mostly: 0.5}
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[1, 1], [1, 2], [1, null]]}
    - {verdict: fail, rows: [[1, 2], [1, null], [null, null]]}

- kind: expect_column_pair_values_to_be_equal
  rule: {column_A: a, column_B: b, ignore_row_if: neither}
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[1, 1]]}
    - {verdict: fail, rows: [[null, null]]}

- kind: expect_column_pair_values_a_to_be_greater_than_b
  rule: {column_A: a, column_B: b}
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[2, 1], [null, null]]}
    - {verdict: fail, rows: [[1, 1]]}
    - {verdict: fail, rows: [[1, null]]}

- kind: expect_column_pair_values_a_to_be_greater_than_b
  rule: {column_A: a, column_B: b, or_equal: true, ignore_row_if: either_value_is_missing}
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[1, 1], [1, null]]}
    - {verdict: fail, rows: [[1, 2]]}

- kind: expect_column_pair_values_to_be_in_set
  rule: {column_A: a, column_B: b, value_pairs_set: [[1, 2], [3, null]]}
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[1, 2], [3, null], [null, null]]}
    - {verdict: fail, rows: [[2, 1]]}
    - {verdict: fail, rows: [[1, null]]}

- kind: expect_compound_columns_to_be_unique
  rule: {column_list: [a, b]}
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[1, 1], [1, 2], [1, null], [null, null], [null, null]]}
    - {verdict: pass, rows: []}
    - {verdict: fail, rows: [[1, 1], [1, 1]]}
    - {verdict: fail, rows: [[1, null], [1, null]]}

- kind: expect_compound_columns_to_be_unique
  rule: {column_list: [a, b], ignore_row_if: any_value_is_missing}
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[1, null], [1, null]]}
    - {verdict: fail, rows: [[1, 1], [1, 1]]}

- kind: expect_compound_columns_to_be_unique
  rule: {column_list: [a, b], ignore_row_if: never}
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[null, null]]}
    - {verdict: fail, rows: [[null, null], [null, null]]}

- kind: expect_compound_columns_to_be_unique
  rule: {column_list: [a, b], mostly: 0.5}
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[1, 1], [1, 1], [1, 2], [1, null]]}
    - {verdict: fail, rows: [[1, 1], [1, 1], [1, 2], [null, null]]}

- kind: expect_multicolumn_sum_to_equal
  rule: {column_list: [a, b], sum_total: 3}
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[1, 2], [null, null]]}
    - {verdict: fail, rows: [[1, 1]]}
    - {verdict: fail, rows: [[3, null]]}

- kind: expect_multicolumn_sum_to_equal
  rule: {column_list: [a, b], sum_total: 3, ignore_row_if: any_value_is_missing}
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[1, 2], [1, null]]}
    - {verdict: fail, rows: [[1, 1]]}

- kind: expect_select_column_values_to_be_unique_within_record
  rule: {column_list: [a, b, c]}
  columns: a bigint, b bigint, c bigint
  runs:
    - {verdict: pass, rows: [[1, 2, 3], [1, null, 2], [null, null, null]]}
    - {verdict: fail, rows: [[1, 2, 1]]}
    - {verdict: fail, rows: [[1, null, null]]}

- kind: expect_multicolumn_values_to_be_equal
  rule: {column_list: [a, b]}
  only: gx
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[1, 1], [null, null]]}
    - {verdict: fail, rows: [[1, 2]]}
    - {verdict: fail, rows: [[1, null]]}
