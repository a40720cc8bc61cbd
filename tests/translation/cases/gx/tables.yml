- kind: expect_column_to_exist
  rule: {column: b}
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[1, null]]}
    - {verdict: pass, rows: []}

- kind: expect_column_to_exist
  rule: {column: c}
  columns: a bigint, b bigint
  runs:
    - {verdict: fail, rows: [[1, null]]}

- kind: expect_column_to_exist
  rule: {column: b, column_index: 1}
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[1, 2]]}

- kind: expect_column_to_exist
  rule: {column: a, column_index: 1}
  columns: a bigint, b bigint
  runs:
    - {verdict: fail, rows: [[1, 2]]}

- kind: expect_column_to_exist
  rule: {column: b, column_index: 0}
  only: gx
  columns: a bigint, b bigint
  runs:
    - {verdict: fail, rows: [[1, 2]]}

- kind: expect_column_to_exist
  rule: {column: b, column_index: 0}
  only: gx-0.18
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[1, 2]]}

- kind: expect_table_columns_to_match_ordered_list
  rule: {column_list: [a, b]}
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[1, null]]}

- kind: expect_table_columns_to_match_ordered_list
  rule: {column_list: [b, a]}
  columns: a bigint, b bigint
  runs:
    - {verdict: fail, rows: [[1, null]]}

- kind: expect_table_columns_to_match_ordered_list
  rule: {column_list: [a]}
  columns: a bigint, b bigint
  runs:
    - {verdict: fail, rows: [[1, null]]}

- kind: expect_table_columns_to_match_set
  rule: {column_set: [b, a]}
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[1, null]]}

- kind: expect_table_columns_to_match_set
  rule: {column_set: [a]}
  columns: a bigint, b bigint
  runs:
    - {verdict: fail, rows: [[1, null]]}

- kind: expect_table_columns_to_match_set
  rule: {column_set: [a], exact_match: false}
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[1, null]]}

- kind: expect_table_columns_to_match_set
  rule: {column_set: [a], exact_match: null}
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[1, null]]}

- kind: expect_table_columns_to_match_set
  rule: {column_set: [c], exact_match: false}
  columns: a bigint, b bigint
  runs:
    - {verdict: fail, rows: [[1, null]]}

- kind: expect_table_column_count_to_equal
  rule: {value: 2}
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[1, null]]}

- kind: expect_table_column_count_to_equal
  rule: {value: 1}
  columns: a bigint, b bigint
  runs:
    - {verdict: fail, rows: [[1, null]]}

- kind: expect_table_column_count_to_be_between
  rule: {min_value: 1, max_value: 2}
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[1, null]]}

- kind: expect_table_column_count_to_be_between
  rule: {min_value: 3}
  columns: a bigint, b bigint
  runs:
    - {verdict: fail, rows: [[1, null]]}

- kind: expect_table_row_count_to_equal
  rule: {value: 2}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [null]]}
    - {verdict: fail, rows: [[1]]}
    - {verdict: fail, rows: []}

- kind: expect_table_row_count_to_be_between
  rule: {min_value: 1, max_value: 2}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[null]]}
    - {verdict: pass, rows: [[1], [2]]}
    - {verdict: fail, rows: []}
    - {verdict: fail, rows: [[1], [2], [3]]}

- kind: expect_table_row_count_to_be_between
  rule: {min_value: 0, max_value: 1}
  columns: a bigint
  runs:
    - {verdict: pass, rows: []}
    - {verdict: fail, rows: [[1], [2]]}

- kind: expect_table_row_count_to_be_between
  rule: {min_value: 1, max_value: 3, strict_min: true, strict_max: true}
  only: gx
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [2]]}
    - {verdict: fail, rows: [[1]]}
    - {verdict: fail, rows: [[1], [2], [3]]}

- kind: expect_table_row_count_to_be_between
  rule: {min_value: 1, max_value: 3, strict_min: true, strict_max: true}
  only: 'gx-0.18'
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1]]}
    - {verdict: pass, rows: [[1], [2], [3]]}
    - {verdict: fail, rows: []}

- kind: expect_table_row_count_to_equal_other_table
  rule: {other_table_name: u}
  others: {u: {columns: 'a bigint', rows: [[1], [2]]}}
  engine: sqlite
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [null]]}
    - {verdict: fail, rows: [[1]]}
    - {verdict: fail, rows: []}

- kind: unexpected_rows_expectation
  rule: {unexpected_rows_query: 'SELECT * FROM {batch} WHERE a > 1'}
  engine: sqlite
  only: gx
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [null]]}
    - {verdict: pass, rows: []}
    - {verdict: fail, rows: [[2]]}
