- kind: expect_column_values_to_be_of_type
  rule: {column: a, type_: int64}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1]]}

- kind: expect_column_values_to_be_of_type
  rule: {column: a, type_: int64}
  columns: a string
  runs:
    - {verdict: fail, rows: [['1'], [null]]}

- kind: expect_column_values_to_be_of_type
  rule: {column: a, type_: str}
  columns: a string
  runs:
    - {verdict: pass, rows: [[x], [null]]}

- kind: expect_column_values_to_be_of_type
  rule: {column: a, type_: str}
  columns: a bigint
  runs:
    - {verdict: fail, rows: [[1]]}

- kind: expect_column_values_to_be_of_type
  rule: {column: a, type_: float}
  columns: a double
  runs:
    - {verdict: pass, rows: [[1.5], [null]]}

- kind: expect_column_values_to_be_of_type
  rule: {column: a, type_: float}
  columns: a bigint
  runs:
    - {verdict: fail, rows: [[1]]}

- kind: expect_column_values_to_be_of_type
  rule: {column: a, type_: object}
  columns: a string
  runs:
    - {verdict: pass, rows: [[x]]}

- kind: expect_column_values_to_be_of_type
  rule: {column: a, type_: object}
  columns: a double
  runs:
    - {verdict: fail, rows: [[1]]}

- kind: expect_column_values_to_be_of_type
  rule: {column: a, type_: bool}
  columns: a boolean
  runs:
    - {verdict: pass, rows: [[true], [null]]}

- kind: expect_column_values_to_be_of_type
  rule: {column: a, type_: bool}
  columns: a bigint
  runs:
    - {verdict: fail, rows: [[1]]}

- kind: expect_column_values_to_be_of_type
  rule: {column: a, type_: datetime64}
  columns: a timestamp_ntz
  runs:
    - {verdict: pass, rows: [['2024-01-31'], [null]]}

- kind: expect_column_values_to_be_of_type
  rule: {column: a, type_: datetime64}
  columns: a string
  runs:
    - {verdict: fail, rows: [['2024-01-31']]}

- kind: expect_column_values_to_be_of_type
  rule: {column: a, type_: INTEGER}
  engine: sqlite
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1]]}

- kind: expect_column_values_to_be_of_type
  rule: {column: a, type_: INTEGER}
  engine: sqlite
  columns: a string
  runs:
    - {verdict: fail, rows: [[x]]}

- kind: expect_column_values_to_be_in_type_list
  rule: {column: a, type_list: [INTEGER, int, int64, IntegerType, float64]}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [null]]}

- kind: expect_column_values_to_be_in_type_list
  rule: {column: a, type_list: [INTEGER, int, int64, IntegerType, float64]}
  columns: a string
  runs:
    - {verdict: fail, rows: [[x]]}

- kind: expect_column_type_to_be
  rule: {column: a, type_: float64}
  only: gx
  columns: a double
  runs:
    - {verdict: pass, rows: [[1.5], [null]]}

- kind: expect_column_type_to_be
  rule: {column: a, type_: float64}
  only: gx
  columns: a bigint
  runs:
    - {verdict: fail, rows: [[1]]}
