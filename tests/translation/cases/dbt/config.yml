- kind: not_null
  column: a
  rule: {not_null: {config: {severity: warn}}}
  columns: a int
  runs:
    - {verdict: pass, rows: [[1]]}
    - {verdict: warn, rows: [[null]]}

- kind: not_null
  column: a
  rule: {not_null: {severity: WARN, error_if: "> 1", warn_if: "> 1"}}
  columns: a int
  runs:
    - {verdict: pass, rows: [[null]]}
    - {verdict: warn, rows: [[null], [null]]}

- kind: not_null
  column: a
  rule: {not_null: {config: {warn_if: ">1", error_if: ">=3"}}}
  columns: a int
  runs:
    - {verdict: pass, rows: [[null]]}
    - {verdict: warn, rows: [[null], [null]]}
    - {verdict: fail, rows: [[null], [null], [null]]}

- kind: not_null
  column: a
  rule: {not_null: {config: {error_if: "> 1"}}}
  columns: a int
  runs:
    - {verdict: pass, rows: [[1]]}
    - {verdict: warn, rows: [[null]]}
    - {verdict: fail, rows: [[null], [null]]}

- kind: not_null
  column: a
  rule: {not_null: {config: {warn_if: "> 5"}}}
  columns: a int
  runs:
    - {verdict: fail, rows: [[null]]}

- kind: not_null
  column: a
  rule: {not_null: {config: {error_if: "> 2", limit: 3}}}
  columns: a int
  runs:
    - {verdict: fail, rows: [[null], [null], [null], [null]]}

- kind: not_null
  column: a
  rule: {not_null: {config: {where: b > 0, limit: 1}}}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[null, 0], [null, null]]}
    - {verdict: fail, rows: [[null, 1]]}

- kind: unique
  column: a
  rule: {unique: {config: {warn_if: "> 1", error_if: "> 2"}}}
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [1], [1], [1], [null], [null]]}
    - {verdict: warn, rows: [[1], [1], [2], [2]]}
    - {verdict: fail, rows: [[1], [1], [2], [2], [3], [3]]}

- kind: unique
  rule: {unique: {column_name: a + b, config: {error_if: "> 1"}}}
  columns: a int, b int
  runs:
    - {verdict: warn, rows: [[1, 1], [2, 0], [0, 2], [1, null], [1, null]]}
    - {verdict: fail, rows: [[1, 1], [2, 0], [1, 2], [2, 1]]}

- kind: unique
  column: a
  rule: {unique: {where: b = 1}}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, 1], [1, 2]]}
    - {verdict: fail, rows: [[1, 1], [1, 1]]}

- kind: accepted_values
  column: a
  rule: {accepted_values: {values: [1], config: {warn_if: "> 1", error_if: "> 2"}}}
  columns: a int
  runs:
    - {verdict: pass, rows: [[2], [2], [2], [null]]}
    - {verdict: warn, rows: [[2], [3]]}
    - {verdict: fail, rows: [[2], [3], [4]]}

- kind: relationships
  column: a
  rule: {relationships: {to: "ref('u')", field: b, error_if: "> 1"}}
  columns: a int
  others: {u: {columns: 'b int', rows: [[1], [2], [2], [null]]}}
  runs:
    - {verdict: warn, rows: [[3], [2]]}
    - {verdict: fail, rows: [[3], [3]]}

- kind: not_null
  column: a
  rule: {test_name: not_null, name: has_a, config: {severity: warn}}
  columns: a int
  runs:
    - {verdict: warn, rows: [[null]]}

- kind: not_null
  column: a
  rule: {not_null: {where: "a IS NULL AND b > {{ var('least', 1) }}"}}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[null, 1]]}
    - {verdict: fail, rows: [[null, 2]]}
