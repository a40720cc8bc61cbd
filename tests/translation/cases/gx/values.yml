- kind: expect_column_values_to_not_be_null
  rule: {column: a}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1]]}
    - {verdict: pass, rows: []}
    - {verdict: fail, rows: [[1], [null]]}

- kind: expect_column_values_to_not_be_null
  rule: {column: a, mostly: 0.75}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [2], [3], [null]]}
    - {verdict: fail, rows: [[1], [2], [null]]}
    - {verdict: fail, rows: [[null]]}

- kind: expect_column_values_to_not_be_null
  rule: {column: a, mostly: 0.8333333333333334}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [1], [1], [1], [1], [null]]}
    - {verdict: fail, rows: [[1], [1], [1], [1], [null]]}

- kind: expect_column_values_to_be_null
  rule: {column: a}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[null]]}
    - {verdict: pass, rows: []}
    - {verdict: fail, rows: [[1], [null]]}

- kind: expect_column_values_to_be_null
  rule: {column: a, mostly: 0.5}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [null]]}
    - {verdict: fail, rows: [[1], [2], [null]]}

- kind: expect_column_values_to_be_unique
  rule: {column: a}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [2], [null], [null]]}
    - {verdict: pass, rows: []}
    - {verdict: fail, rows: [[1], [1]]}

- kind: expect_column_values_to_be_unique
  rule: {column: a, mostly: 0.5}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [1], [2], [3], [null]]}
    - {verdict: fail, rows: [[1], [1], [2], [null], [null]]}

- kind: expect_column_values_to_be_in_set
  rule: {column: a, value_set: [p, q]}
  columns: a string
  runs:
    - {verdict: pass, rows: [[p], [null]]}
    - {verdict: pass, rows: []}
    - {verdict: fail, rows: [[P]]}

- kind: expect_column_values_to_be_in_set
  rule: {column: a, value_set: [1, 2.5, null], mostly: 0.5}
  columns: a double
  runs:
    - {verdict: pass, rows: [[1], [3], [null]]}
    - {verdict: pass, rows: [[2.5]]}
    - {verdict: pass, rows: [[null]]}
    - {verdict: fail, rows: [[1], [3], [3], [null], [null]]}

- kind: expect_column_values_to_be_in_set
  rule: {column: a, value_set: []}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[null]]}
    - {verdict: fail, rows: [[1]]}

- kind: expect_column_values_to_be_in_set
  rule: {column: a, value_set: [true]}
  columns: a boolean
  runs:
    - {verdict: pass, rows: [[true], [null]]}
    - {verdict: fail, rows: [[false]]}

- kind: expect_column_values_to_not_be_in_set
  rule: {column: a, value_set: [1, null]}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[2], [null]]}
    - {verdict: fail, rows: [[1], [2]]}

- kind: expect_column_values_to_not_be_in_set
  rule: {column: a, value_set: [p], mostly: 0.5}
  columns: a string
  runs:
    - {verdict: pass, rows: [[p], [q]]}
    - {verdict: fail, rows: [[p], [null], [null]]}

- kind: expect_column_values_to_be_between
  rule: {column: a, min_value: 1, max_value: 3}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [3], [null]]}
    - {verdict: pass, rows: []}
    - {verdict: fail, rows: [[0]]}
    - {verdict: fail, rows: [[4]]}

- kind: expect_column_values_to_be_between
  rule: {column: a, min_value: 1, max_value: 3, strict_min: true, strict_max: true}
  columns: a double
  runs:
    - {verdict: pass, rows: [[1.5], [null]]}
    - {verdict: fail, rows: [[1]]}
    - {verdict: fail, rows: [[3]]}

- kind: expect_column_values_to_be_between
  rule: {column: a, min_value: null, max_value: 1.0e-05}
  columns: a double
  runs:
    - {verdict: pass, rows: [[-1], [1.0e-05]]}
    - {verdict: fail, rows: [[2.0e-05]]}

- kind: expect_column_values_to_be_between
  rule: {column: a, min_value: 1, max_value: 3, mostly: 0.5, strict_max: true}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [3], [null]]}
    - {verdict: fail, rows: [[0], [2], [3], [null], [null]]}

- kind: expect_column_values_to_be_between
  rule: {column: a, min_value: 1, mostly: 0.5}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[0], [1]]}
    - {verdict: fail, rows: [[0], [null], [null]]}

- kind: expect_column_values_to_be_between
  rule: {column: a, min_value: '2024-01-01', max_value: '2024-01-31'}
  only: gx
  columns: a date
  runs:
    - {verdict: pass, rows: [['2024-01-01'], ['2024-01-31'], [null]]}
    - {verdict: fail, rows: [['2024-02-01']]}

- kind: expect_column_values_to_be_between
  rule: {column: a, min_value: '2024-01-01', max_value: '2024-01-31'}
  only: 'gx-0.18'
  columns: a timestamp_ntz
  runs:
    - {verdict: pass, rows: [['2024-01-31 00:00:00'], [null]]}
    - {verdict: fail, rows: [['2024-01-31 10:00:00']]}

- kind: expect_column_values_to_be_between
  rule: {column: a, min_value: '2024-01-01T00:00:00', max_value: '2024-01-31T12:00:00', mostly: 0.5}
  columns: a timestamp_ntz
  runs:
    - {verdict: pass, rows: [['2024-01-31 12:00:00'], ['2025-01-01'], [null]]}
    - {verdict: fail, rows: [['2024-01-31 12:00:01'], [null]]}

- kind: expect_column_values_to_be_between
  rule: {column: a, min_value: '2024-01-01', strict_min: true}
  only: 'gx-0.18'
  columns: a string
  runs:
    - {verdict: pass, rows: [['2024-01-02'], [null]]}
    - {verdict: fail, rows: [['2024-01-01']]}

- kind: expect_column_value_z_scores_to_be_less_than
  rule: {column: a, threshold: 1.2, double_sided: true}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [2], [3], [null]]}
    - {verdict: pass, rows: [[null]]}
    - {verdict: fail, rows: [[1], [5], [5], [5]]}

- kind: expect_column_value_z_scores_to_be_less_than
  rule: {column: a, threshold: 1, double_sided: false}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [5], [5], [5]]}
    - {verdict: fail, rows: [[1], [2], [3]]}

- kind: expect_column_value_z_scores_to_be_less_than
  rule: {column: a, threshold: 1, double_sided: true}
  only: gx
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [1], [null]]}
    - {verdict: pass, rows: [[1]]}

- kind: expect_column_value_z_scores_to_be_less_than
  rule: {column: a, threshold: 1, double_sided: true}
  only: 'gx-0.18'
  columns: a bigint
  runs:
    - {verdict: fail, rows: [[1], [1], [null]]}
    - {verdict: fail, rows: [[1]]}

- kind: expect_column_values_to_not_be_outliers
  rule: {column: a}
  only: gx
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [2], [3], [4], [7], [null]]}
    - {verdict: pass, rows: [[1], [1]]}
    - {verdict: pass, rows: []}
    - {verdict: fail, rows: [[1], [2], [3], [4], [8]]}
    - {verdict: fail, rows: [[1], [1], [1], [1], [2]]}

- kind: expect_column_values_to_not_be_outliers
  rule: {column: a, method: std, multiplier: 1}
  only: gx
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [1], [3], [3], [null]]}
    - {verdict: pass, rows: [[1], [1]]}
    - {verdict: pass, rows: [[1]]}
    - {verdict: fail, rows: [[1], [2], [3]]}
