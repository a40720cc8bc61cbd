- kind: not_null
  column: a
  rule: not_null
  columns: a int
  runs:
    - {verdict: pass, rows: [[1]]}
    - {verdict: fail, rows: [[1], [null]]}
    - {verdict: pass, rows: []}

- kind: not_null
  rule: {not_null: {column_name: "coalesce(a, b)"}}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, null], [null, 1]]}
    - {verdict: fail, rows: [[null, null]]}

- kind: unique
  column: a
  rule: unique
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [2], [null], [null]]}
    - {verdict: fail, rows: [[1], [1]]}
    - {verdict: pass, rows: []}

- kind: unique
  rule: {unique: {column_name: "a || '-' || b"}}
  columns: a string, b string
  runs:
    - {verdict: pass, rows: [[x, w], [x, z], [x, null], [x, null]]}
    - {verdict: fail, rows: [[x, w], [x, w]]}

- kind: accepted_values
  column: a
  rule: {accepted_values: {arguments: {values: [open, paid]}}}
  columns: a string
  runs:
    - {verdict: pass, rows: [[open], [null]]}
    - {verdict: fail, rows: [[Open]]}
    - {verdict: fail, rows: [['']]}
    - {verdict: pass, rows: []}

- kind: accepted_values
  column: a
  rule: {accepted_values: {values: [1, 2]}}
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [2], [null]]}
    - {verdict: fail, rows: [[3]]}

- kind: accepted_values
  column: a
  rule: {accepted_values: {values: [1, 2]}}
  columns: a string
  runs:
    - {verdict: pass, rows: [['1']]}
    - {verdict: fail, rows: [['01']]}
    - {verdict: fail, rows: [['1.0']]}

- kind: accepted_values
  column: a
  rule: {accepted_values: {values: ['1', 2.5]}}
  columns: a double
  runs:
    - {verdict: pass, rows: [[1], [2.5]]}
    - {verdict: fail, rows: [[1.5]]}

- kind: accepted_values
  column: a
  rule: {accepted_values: {values: [true]}}
  columns: a boolean
  runs:
    - {verdict: pass, rows: [[true], [null]]}
    - {verdict: fail, rows: [[false]]}

- kind: accepted_values
  column: a
  rule: {accepted_values: {values: [1]}}
  columns: a boolean
  runs:
    - {verdict: pass, rows: [[true]]}
    - {verdict: fail, rows: [[false]]}

- kind: accepted_values
  column: a
  rule: {accepted_values: {values: [true, false]}}
  columns: a string
  runs:
    - {verdict: pass, rows: [['True'], ['False']]}
    - {verdict: fail, rows: [['true']]}

- kind: accepted_values
  column: a
  rule: {accepted_values: {values: [x, null]}}
  columns: a string
  runs:
    - {verdict: pass, rows: [[x], [None], [null]]}
    - {verdict: fail, rows: [[z]]}

- kind: accepted_values
  column: a
  rule: {accepted_values: {values: ["it''s"]}}
  columns: a string
  runs:
    - {verdict: pass, rows: [["it's"]]}
    - {verdict: fail, rows: [["it''s"]]}

- kind: accepted_values
  column: a
  rule: {accepted_values: {values: [2024-01-05]}}
  columns: a date
  runs:
    - {verdict: pass, rows: [[2024-01-05]]}
    - {verdict: fail, rows: [[2024-01-06]]}

- kind: accepted_values
  column: a
  rule: {accepted_values: {values: [1, 2], quote: false}}
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [null]]}
    - {verdict: fail, rows: [[3]]}

- kind: accepted_values
  column: a
  rule: {accepted_values: {values: [true], quote: false}}
  columns: a boolean
  runs:
    - {verdict: pass, rows: [[true]]}
    - {verdict: fail, rows: [[false]]}

- kind: accepted_values
  column: a
  rule: {accepted_values: {values: [1 + 1, 1], quote: false}}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, 2], [2, 2], [null, null]]}
    - {verdict: fail, rows: [[3, 2]]}

- kind: accepted_values
  rule: {accepted_values: {column_name: "lower(a)", values: [x]}}
  columns: a string
  runs:
    - {verdict: pass, rows: [[X]]}
    - {verdict: fail, rows: [[Z]]}

- kind: relationships
  column: a
  rule: {relationships: {arguments: {to: "ref('u')", field: b}}}
  columns: a int
  others: {u: {columns: 'b int', rows: [[1], [2], [2], [null]]}}
  runs:
    - {verdict: pass, rows: [[1], [2], [null]]}
    - {verdict: fail, rows: [[3]]}
    - {verdict: pass, rows: []}

- kind: relationships
  column: a
  rule: {relationships: {to: "ref('u')", field: b}}
  columns: a int
  others: {u: {columns: 'b int', rows: []}}
  runs:
    - {verdict: pass, rows: [[null]]}
    - {verdict: fail, rows: [[3]]}

- kind: relationships
  column: a
  rule: {relationships: {to: "{{ ref('u') }}", field: b + 1}}
  columns: a int
  others: {u: {columns: 'b int', rows: [[1], [2], [2], [null]]}}
  runs:
    - {verdict: pass, rows: [[3], [null]]}
    - {verdict: fail, rows: [[1]]}

- kind: relationships
  column: a
  rule: {relationships: {to: "ref('t')", field: b, where: b > 1}}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[9, 1], [1, 2]]}
    - {verdict: fail, rows: [[1, 1], [9, 2]]}
