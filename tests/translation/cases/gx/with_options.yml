- kind: expect_column_values_to_not_be_null
  rule: {column: a, row_condition: 'b > 1', condition_parser: pandas}
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[null, 1], [null, null]]}
    - {verdict: fail, rows: [[null, 2]]}

- kind: expect_column_values_to_not_be_null
  rule: {column: a, row_condition: 'b != 1', condition_parser: pandas}
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[null, 1]]}
    - {verdict: fail, rows: [[null, 2]]}
    - {verdict: fail, rows: [[null, null]]}

- kind: expect_column_values_to_not_be_null
  rule: {column: a, row_condition: 'not b > 1', condition_parser: pandas}
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[null, 2]]}
    - {verdict: fail, rows: [[null, 1]]}
    - {verdict: fail, rows: [[null, null]]}

- kind: expect_column_values_to_not_be_null
  rule: {column: a, row_condition: '~(b == 1)', condition_parser: pandas}
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[null, 1]]}
    - {verdict: fail, rows: [[null, null]]}

- kind: expect_column_values_to_not_be_null
  rule: {column: a, row_condition: 'b not in [1, 2]', condition_parser: pandas}
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[null, 1], [null, 2]]}
    - {verdict: fail, rows: [[null, 3]]}
    - {verdict: fail, rows: [[null, null]]}

- kind: expect_column_values_to_not_be_null
  rule: {column: a, row_condition: 'b == [1, -2]', condition_parser: pandas}
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[null, 3], [null, null]]}
    - {verdict: fail, rows: [[null, -2]]}

- kind: expect_column_values_to_not_be_null
  rule: {column: a, row_condition: '1 < b <= 3', condition_parser: pandas}
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[null, 1], [null, 4], [null, null]]}
    - {verdict: fail, rows: [[null, 3]]}

- kind: expect_column_values_to_not_be_null
  rule: {column: a, row_condition: 'b == 1 & c == 2 | c.isnull()', condition_parser: pandas}
  columns: a bigint, b bigint, c bigint
  runs:
    - {verdict: pass, rows: [[null, 1, 3], [null, null, 2]]}
    - {verdict: fail, rows: [[null, 1, 2]]}
    - {verdict: fail, rows: [[null, 5, null]]}

- kind: expect_column_values_to_not_be_null
  rule: {column: a, row_condition: 'b + 1 != c', condition_parser: pandas}
  columns: a bigint, b bigint, c bigint
  runs:
    - {verdict: pass, rows: [[null, 1, 2]]}
    - {verdict: fail, rows: [[null, null, null]]}
    - {verdict: fail, rows: [[null, 1, 1]]}

- kind: expect_column_values_to_not_be_null
  rule: {column: a, row_condition: '`b c` == "x&y" or `b c`.isin(["it''s"])', condition_parser: pandas}
  columns: a bigint, `b c` string
  runs:
    - {verdict: pass, rows: [[null, x], [null, null]]}
    - {verdict: fail, rows: [[null, 'x&y']]}
    - {verdict: fail, rows: [[null, 'it''s']]}

- kind: expect_column_values_to_not_be_null
  rule: {column: a, row_condition: 'b.str.contains("^x.", na=False)', condition_parser: pandas}
  columns: a bigint, b string
  runs:
    - {verdict: pass, rows: [[null, x], [null, null]]}
    - {verdict: fail, rows: [[null, xy]]}

- kind: expect_column_values_to_not_be_null
  rule: {column: a, row_condition: 'b.notna() and b.between(1, 2)', condition_parser: pandas}
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[null, 3], [null, null]]}
    - {verdict: fail, rows: [[null, 2]]}

- kind: expect_column_values_to_not_be_null
  rule: {column: a, row_condition: b, condition_parser: pandas}
  columns: a bigint, b boolean
  runs:
    - {verdict: pass, rows: [[null, false]]}
    - {verdict: fail, rows: [[null, true]]}

- kind: expect_column_values_to_not_be_null
  rule: {column: a, row_condition: 'col("b") != 1', condition_parser: great_expectations}
  only: gx
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[null, 1]]}
    - {verdict: fail, rows: [[null, 2]]}
    - {verdict: fail, rows: [[null, null]]}

- kind: expect_column_values_to_not_be_null
  rule: {column: a, row_condition: 'col("b")=="x"', condition_parser: great_expectations}
  only: gx
  columns: a bigint, b string
  runs:
    - {verdict: pass, rows: [[null, z], [null, null]]}
    - {verdict: fail, rows: [[null, x]]}

- kind: expect_column_values_to_not_be_null
  rule: {column: a, row_condition: 'col("b") != 1', condition_parser: great_expectations__experimental__}
  only: 'gx-0.18'
  engine: sqlite
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[null, 1], [null, null]]}
    - {verdict: fail, rows: [[null, 2]]}

- kind: expect_column_values_to_not_be_null
  rule: {column: a, row_condition: 'col("b").notNull()', condition_parser: great_expectations__experimental__}
  only: 'gx-0.18'
  engine: sqlite
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[null, null]]}
    - {verdict: fail, rows: [[null, 1]]}

- kind: expect_column_values_to_not_be_null
  rule: {column: a, row_condition: {type: comparison, column: {name: b}, operator: NOT_IN, parameter: [1]}}
  only: gx
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[null, 1]]}
    - {verdict: fail, rows: [[null, 2]]}
    - {verdict: fail, rows: [[null, null]]}

- kind: expect_column_values_to_not_be_null
  rule: {column: a, row_condition: {type: or, conditions: [{type: and, conditions: [{type: comparison, column: {name: b}, operator: '>', parameter: 1}, {type: comparison, column: {name: b}, operator: IN, parameter: [1, 2]}]}, {type: nullity, column: {name: b}, is_null: true}]}}
  only: gx
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[null, 1], [null, 3]]}
    - {verdict: fail, rows: [[null, 2]]}
    - {verdict: fail, rows: [[null, null]]}

- kind: expect_column_values_to_not_be_null
  rule: {column: a, row_condition: {type: pass_through, pass_through_filter: 'b >= 2'}, condition_parser: pandas}
  only: gx
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[null, 1], [null, null]]}
    - {verdict: fail, rows: [[null, 2]]}

- kind: expect_column_values_to_be_in_set
  rule: {column: a, value_set: [1], mostly: 0.5, row_condition: 'b == 1', condition_parser: pandas}
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[1, 1], [2, 1], [2, 2]]}
    - {verdict: fail, rows: [[2, 1], [1, 2], [null, 1]]}

- kind: expect_column_values_to_be_unique
  rule: {column: a, row_condition: 'b == 1', condition_parser: pandas}
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[1, 1], [1, 2]]}
    - {verdict: fail, rows: [[1, 1], [1, 1]]}

- kind: expect_column_mean_to_be_between
  rule: {column: a, min_value: 1, max_value: 1, row_condition: 'b == 1', condition_parser: pandas}
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[1, 1], [9, 2]]}
    - {verdict: fail, rows: [[1, 2]]}

- kind: expect_table_row_count_to_equal
  rule: {value: 1, row_condition: 'b == 1', condition_parser: pandas}
  columns: a bigint, b bigint
  runs:
    - {verdict: pass, rows: [[1, 1], [2, 2]]}
    - {verdict: fail, rows: [[1, 2]]}

- kind: expect_column_values_to_not_be_null
  rule: {column: a}
  beside: {severity: warning}
  only: gx
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1]]}
    - {verdict: warn, rows: [[null]]}

- kind: expect_column_values_to_not_be_null
  rule: {column: a}
  beside: {severity: info}
  only: gx
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1]]}
    - {verdict: warn, rows: [[null]]}

- kind: expect_column_values_to_not_be_null
  rule: {column: a, result_format: COMPLETE, catch_exceptions: true}
  beside: {meta: {notes: 'Always set.'}}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1]]}
    - {verdict: fail, rows: [[null]]}

- kind: expect_column_values_to_be_between
  rule: {column: a, min_value: {'$PARAMETER': low}}
  parameters: {low: 2}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[2]]}
    - {verdict: fail, rows: [[1]]}

- kind: expect_column_values_to_be_between
  rule: {column: a, min_value: {'$PARAMETER': low, '$PARAMETER.low': 0}}
  parameters: {low: 2}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[0]]}
    - {verdict: fail, rows: [[-1]]}

- kind: expect_column_values_to_be_in_set
  rule: {column: a, value_set: {'$PARAMETER': known}}
  parameters: {known: [p]}
  columns: a string
  runs:
    - {verdict: pass, rows: [[p]]}
    - {verdict: fail, rows: [[q]]}

- kind: expect_column_values_to_not_be_null
  rule: {column: a, mostly: {'$PARAMETER': share}}
  parameters: {share: 0.5}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [null]]}
    - {verdict: fail, rows: [[null]]}

- kind: expect_table_row_count_to_be_between
  rule: {min_value: {'$PARAMETER': least}}
  parameters: {least: 2}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [2]]}
    - {verdict: fail, rows: [[1]]}

- kind: expect_column_max_to_be_between
  rule: {column: a, max_value: {'$PARAMETER': top}}
  parameters: {top: 2}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[2]]}
    - {verdict: fail, rows: [[3]]}
