- kind: filter
  form: file
  rule: |
    filter t [daily]:
      where: b = 'x' or b = 'y'
    checks for t [daily]:
      - missing_count(a) = 0:
          filter: b <> 'y'
  columns: a int, b string
  runs:
    - {verdict: pass, rows: [[null, y], [null, z], [null, null]]}
    - {verdict: fail, rows: [[null, x]]}

- kind: filter
  form: file
  rule: |
    filter t [daily]:
      where: b = 'x'
    checks for t [daily]:
      - failed rows:
          fail condition: a > 2
  columns: a int, b string
  runs:
    - {verdict: pass, rows: [[3, y]]}
    - {verdict: fail, rows: [[3, x]]}

- kind: filter
  form: file
  rule: |
    filter t [daily]:
      where: b = 'x'
    checks for t [daily]:
      - values in (a) must exist in u (x)
  columns: a int, b string
  others: {u: {columns: 'x int, y string', rows: [[1, p], [1, p], [2, null], [null, q]]}}
  runs:
    - {verdict: pass, rows: [[3, y]]}
    - {verdict: fail, rows: [[3, x]]}

- kind: filter
  form: file
  rule: |
    filter t [daily]:
      where: b = 'x'
    checks for t [daily]:
      - top < 3:
          top expression: max(a)
  columns: a int, b string
  runs:
    - {verdict: pass, rows: [[3, y]]}
    - {verdict: fail, rows: [[3, x]]}

- kind: filter
  form: file
  rule: |
    filter t [daily]:
      where: b = 'x'
    checks for t [daily]:
      - failed rows:
          fail query: SELECT * FROM t WHERE a > 2
  columns: a int, b string
  runs:
    - {verdict: pass, rows: [[1, y]]}
    - {verdict: fail, rows: [[3, y]]}

- kind: checks for
  form: file
  rule: |
    checks for main.t:
      - missing_count(a) = 0
  columns: a int
  runs:
    - {verdict: pass, rows: [[1]]}
    - {verdict: fail, rows: [[null]]}

- kind: checks for
  form: file
  rule: |
    checks for "t":
      - attributes: {owner: sales}
      - row_count > 0
  columns: a int
  runs:
    - {verdict: pass, rows: [[1]]}
    - {verdict: fail, rows: []}

- kind: for each dataset
  form: file
  rule: |
    for each dataset T:
      datasets:
        - include t
        - u
        - exclude u
      checks:
        - missing_count(a) = 0
  columns: a int
  others: {u: {columns: 'x int, y string', rows: [[1, p], [1, p], [2, null], [null, q]]}}
  runs:
    - {verdict: pass, rows: [[1]]}
    - {verdict: fail, rows: [[null]]}

- kind: for each dataset
  form: file
  rule: |
    for each table X:
      tables: [t]
      checks:
        - failed rows:
            fail query: SELECT * FROM ${X} WHERE a > 1
  columns: a int
  runs:
    - {verdict: pass, rows: [[1]]}
    - {verdict: fail, rows: [[2]]}

- kind: configurations for
  form: file
  rule: |
    configurations for t:
      valid values for b: [x]
      missing values for b: [z]
    checks for t:
      - invalid_count(b) = 0:
          valid values: [y]
  columns: b string
  runs:
    - {verdict: pass, rows: [[x], [y], [z], [null]]}
    - {verdict: fail, rows: [[w]]}

- kind: configurations for
  form: file
  rule: |
    configurations for t:
      valid min for a: 2
      valid max for a: 3
    checks for t:
      - invalid_count(a) = 0:
          valid min: 1
  columns: a int
  runs:
    - {verdict: pass, rows: [[1]]}
    - {verdict: fail, rows: [[0]]}
    - {verdict: fail, rows: [[4]]}

- kind: variables
  form: file
  rule: |
    variables:
      least: '2'
      kind: x
    checks for t:
      - row_count >= ${least}:
          filter: b = '${ kind }'
  columns: b string
  runs:
    - {verdict: pass, rows: [[x], [x]]}
    - {verdict: fail, rows: [[x], [null]]}

- kind: variables
  form: file
  rule: |
    variables:
      table: t
      column: a
      most: '33.33'
    checks for ${table}:
      - missing_percent(${column}) <= ${most}
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [2], [null]]}
    - {verdict: fail, rows: [[1], [null]]}

- kind: variables
  rule: |
    missing_count(a) = 0:
      filter: ts > TIMESTAMP '${NOW}' - INTERVAL 1 DAY
  columns: ts timestamp_ntz, a int
  runs:
    - {verdict: pass, rows: [[<now-2d>, null]]}
    - {verdict: fail, rows: [[<now-2h>, null]]}
