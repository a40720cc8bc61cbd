- kind: row_count
  rule: row_count > 0
  columns: a int
  runs:
    - {verdict: pass, rows: [[null]]}
    - {verdict: fail, rows: []}

- kind: row_count
  rule: row_count = 2
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [null]]}
    - {verdict: fail, rows: [[1]]}
    - {verdict: fail, rows: [[1], [2], [3]]}

- kind: row_count
  rule: row_count != 1
  columns: a int
  runs:
    - {verdict: pass, rows: []}
    - {verdict: pass, rows: [[1], [1]]}
    - {verdict: fail, rows: [[1]]}

- kind: row_count
  rule: row_count <> 0
  columns: a int
  runs:
    - {verdict: pass, rows: [[1]]}
    - {verdict: fail, rows: []}

- kind: row_count
  rule: row_count < 1.5
  columns: a int
  runs:
    - {verdict: pass, rows: []}
    - {verdict: pass, rows: [[1]]}
    - {verdict: fail, rows: [[1], [2]]}

- kind: row_count
  rule: |
    row_count <= 1:
      filter: a > 1 or a < 0
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [2], [null]]}
    - {verdict: fail, rows: [[2], [-1]]}

- kind: between
  rule: row_count between 1 and 2
  columns: a int
  runs:
    - {verdict: pass, rows: [[null]]}
    - {verdict: pass, rows: [[1], [2]]}
    - {verdict: fail, rows: []}
    - {verdict: fail, rows: [[1], [2], [3]]}

- kind: between
  rule: max(a) between (1 and 3]
  columns: a int
  runs:
    - {verdict: pass, rows: [[3]]}
    - {verdict: pass, rows: [[null]]}
    - {verdict: fail, rows: [[1]]}
    - {verdict: fail, rows: [[4]]}

- kind: between
  rule: max(a) between [-1 and 3)
  columns: a int
  runs:
    - {verdict: pass, rows: [[-1]]}
    - {verdict: fail, rows: [[3]]}

- kind: between
  rule: row_count between (0 and 2)
  columns: a int
  runs:
    - {verdict: pass, rows: [[1]]}
    - {verdict: fail, rows: []}
    - {verdict: fail, rows: [[1], [2]]}

- kind: not between
  rule: max(a) not between 1 and 3
  columns: a int
  runs:
    - {verdict: pass, rows: [[0]]}
    - {verdict: pass, rows: [[4]]}
    - {verdict: pass, rows: [[null]]}
    - {verdict: fail, rows: [[1]]}
    - {verdict: fail, rows: [[3]]}

- kind: not between
  rule: max(a) not between (1 and 3]
  columns: a int
  runs:
    - {verdict: pass, rows: [[1]]}
    - {verdict: fail, rows: [[3]]}

- kind: not between
  rule: row_count not between 1 and 2
  columns: a int
  runs:
    - {verdict: pass, rows: []}
    - {verdict: pass, rows: [[1], [2], [3]]}
    - {verdict: fail, rows: [[1]]}
    - {verdict: fail, rows: [[1], [2]]}

- kind: warn and fail
  rule: |
    missing_count(a):
      warn: when > 0
      fail: when >= 2
      name: A is filled
  columns: a int
  runs:
    - {verdict: pass, rows: [[1]]}
    - {verdict: pass, rows: []}
    - {verdict: warn, rows: [[null]]}
    - {verdict: fail, rows: [[null], [null]]}

- kind: warn and fail
  rule: |
    row_count:
      warn: when not between 2 and 3
      fail: when = 0
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [2]]}
    - {verdict: warn, rows: [[1]]}
    - {verdict: warn, rows: [[1], [2], [3], [4]]}
    - {verdict: fail, rows: []}

- kind: warn and fail
  rule: |
    avg(a):
      warn: when between (1 and 2]
      fail: when < 0
  columns: a int
  runs:
    - {verdict: pass, rows: [[1]]}
    - {verdict: pass, rows: [[0]]}
    - {verdict: pass, rows: [[null]]}
    - {verdict: pass, rows: []}
    - {verdict: warn, rows: [[2]]}
    - {verdict: fail, rows: [[-1]]}

- kind: warn and fail
  rule: |
    sum(a):
      fail: when != 3
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [2]]}
    - {verdict: pass, rows: [[null]]}
    - {verdict: fail, rows: [[1]]}

- kind: warn and fail
  rule: |
    min(a):
      warn: when <= 1
  columns: a int
  runs:
    - {verdict: pass, rows: [[2]]}
    - {verdict: warn, rows: [[1]]}

- kind: warn and fail
  rule: |
    row_count > 0:
      warn: when > 0
  columns: a int
  runs:
    - {verdict: pass, rows: [[1]]}
    - {verdict: fail, rows: []}
