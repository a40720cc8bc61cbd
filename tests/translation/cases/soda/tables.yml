- kind: must exist in
  rule: values in (a) must exist in u (x)
  columns: a int
  others: {u: {columns: 'x int, y string', rows: [[1, p], [1, p], [2, null], [null, q]]}}
  runs:
    - {verdict: pass, rows: [[1], [2], [null]]}
    - {verdict: pass, rows: []}
    - {verdict: fail, rows: [[3]]}

- kind: must exist in
  rule: values in a must exist in u x
  columns: a int
  others: {u: {columns: 'x int, y string', rows: [[1, p], [1, p], [2, null], [null, q]]}}
  runs:
    - {verdict: pass, rows: [[1]]}
    - {verdict: fail, rows: [[3]]}

- kind: must exist in
  rule: values in (a, b) must exist in u (x, y)
  columns: a int, b string
  others: {u: {columns: 'x int, y string', rows: [[1, p], [1, p], [2, null], [null, q]]}}
  runs:
    - {verdict: pass, rows: [[1, p], [null, null]]}
    - {verdict: fail, rows: [[1, q]]}
    - {verdict: fail, rows: [[2, null]]}
    - {verdict: fail, rows: [[null, q]]}

- kind: must exist in
  rule: values in (a) must exist in t (c)
  columns: a int, c int
  runs:
    - {verdict: pass, rows: [[null, 1], [1, 2]]}
    - {verdict: fail, rows: [[3, 1]]}

- kind: must not exist in
  rule: values in (a) must not exist in u (x)
  columns: a int
  others: {u: {columns: 'x int, y string', rows: [[1, p], [1, p], [2, null], [null, q]]}}
  runs:
    - {verdict: pass, rows: [[3], [3], [null]]}
    - {verdict: fail, rows: [[2]]}

- kind: must not exist in
  rule: values in (a, b) must not exist in u (x, y)
  columns: a int, b string
  others: {u: {columns: 'x int, y string', rows: [[1, p], [1, p], [2, null], [null, q]]}}
  runs:
    - {verdict: pass, rows: [[2, null], [1, q]]}
    - {verdict: fail, rows: [[1, p]]}

- kind: row_count same as
  rule: row_count same as u
  columns: a int
  others: {u: {columns: 'x int, y string', rows: [[1, p], [1, p], [2, null], [null, q]]}}
  runs:
    - {verdict: pass, rows: [[1], [2], [3], [null]]}
    - {verdict: fail, rows: [[1]]}
    - {verdict: fail, rows: []}

- kind: row_count same as
  form: file
  rule: |
    filter t [big]:
      where: a > 1
    filter u [big]:
      where: x > 1
    checks for t [big]:
      - row_count same as u [big]
  columns: a int
  others: {u: {columns: 'x int, y string', rows: [[1, p], [1, p], [2, null], [null, q]]}}
  runs:
    - {verdict: pass, rows: [[1], [2]]}
    - {verdict: fail, rows: [[2], [3]]}

- kind: freshness
  rule: freshness(ts) < 1d
  columns: ts timestamp_ntz
  runs:
    - {verdict: pass, rows: [[<now-23h>], [<now-9d>], [null]]}
    - {verdict: fail, rows: [[<now-25h>]]}
    - {verdict: fail, rows: [[null]]}
    - {verdict: fail, rows: []}

- kind: freshness
  rule: freshness(ts) <= 1h30m
  columns: ts timestamp_ntz
  runs:
    - {verdict: pass, rows: [[<now-70m>]]}
    - {verdict: pass, rows: [[<now+3h>]]}
    - {verdict: fail, rows: [[<now-100m>]]}

- kind: freshness
  rule: freshness(ts) < 1d6h
  columns: ts timestamp_ntz
  runs:
    - {verdict: pass, rows: [[<now-29h>]]}
    - {verdict: fail, rows: [[<now-31h>]]}

- kind: freshness
  rule: freshness(day) < 3d
  columns: day date
  runs:
    - {verdict: pass, rows: [[<today-3d>]]}
    - {verdict: fail, rows: [[<today-5d>]]}

- kind: freshness
  rule: freshness using ts < 2h
  columns: ts timestamp_ntz
  runs:
    - {verdict: pass, rows: [[<now-1h>]]}
    - {verdict: fail, rows: [[<now-3h>]]}

- kind: freshness
  rule: |
    freshness(ts, NOW):
      warn: when > 1h
      fail: when > 2d
  columns: ts timestamp_ntz
  runs:
    - {verdict: pass, rows: [[<now-5m>]]}
    - {verdict: warn, rows: [[<now-2h>]]}
    - {verdict: fail, rows: [[<now-3d>]]}

- kind: freshness
  rule: |
    freshness(ts):
      warn: when > 30m
      filter: a = 1
  columns: ts timestamp_ntz, a int
  runs:
    - {verdict: pass, rows: [[<now-5m>, 1]]}
    - {verdict: warn, rows: [[<now-2h>, 1], [<now-5m>, 2]]}
    - {verdict: fail, rows: [[null, 1]]}

- kind: fail condition
  rule: |
    failed rows:
      fail condition: a > 1 or b = 'x'
  columns: a int, b string
  runs:
    - {verdict: pass, rows: [[1, null], [null, y]]}
    - {verdict: pass, rows: []}
    - {verdict: fail, rows: [[null, x]]}
    - {verdict: fail, rows: [[2, null]]}

- kind: fail condition
  rule: |
    failed rows:
      fail condition: a > 1
      warn: when between 1 and 2
      fail: when > 2
      samples limit: 5
  columns: a int
  runs:
    - {verdict: pass, rows: [[1]]}
    - {verdict: warn, rows: [[2], [2]]}
    - {verdict: fail, rows: [[2], [2], [2]]}

- kind: fail condition
  rule: |
    failed rows:
      fail condition: a NOT IN (SELECT x FROM u WHERE x > 0)
  columns: a int
  others: {u: {columns: 'x int, y string', rows: [[1, p], [1, p], [2, null], [null, q]]}}
  runs:
    - {verdict: pass, rows: [[1], [null]]}
    - {verdict: fail, rows: [[3]]}

- kind: fail query
  rule: |
    failed rows:
      fail query: SELECT * FROM t WHERE a > 1
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [null]]}
    - {verdict: pass, rows: []}
    - {verdict: fail, rows: [[2]]}

- kind: fail query
  rule: |
    failed rows:
      fail query: SELECT t.a FROM t LEFT JOIN main.u ON t.a = u.x WHERE u.x IS NULL
      warn: when > 0
      fail: when > 1
  columns: a int
  others: {u: {columns: 'x int, y string', rows: [[1, p], [1, p], [2, null], [null, q]]}}
  runs:
    - {verdict: pass, rows: [[1]]}
    - {verdict: warn, rows: [[3]]}
    - {verdict: fail, rows: [[3], [null]]}

- kind: fail query
  rule: |
    failed rows:
      fail query: WITH t AS (SELECT a FROM t WHERE a > 1) SELECT * FROM t
      fail: when < 1
  columns: a int
  runs:
    - {verdict: pass, rows: [[2]]}
    - {verdict: fail, rows: [[1]]}

- kind: fail query
  form: file
  rule: |
    checks for t:
      - row_count > 0
    checks:
      - failed rows:
          fail query: SELECT a FROM t one, u WHERE one.a = u.x
  columns: a int
  others: {u: {columns: 'x int, y string', rows: [[1, p], [1, p], [2, null], [null, q]]}}
  runs:
    - {verdict: pass, rows: [[3]]}
    - {verdict: fail, rows: [[2]]}

- kind: group by
  rule: |
    group by:
      query: SELECT b, max(a) AS top FROM t GROUP BY b
      fields: [b]
      checks:
        - top > 1:
            name: Each reaches 2
  columns: a int, b string
  runs:
    - {verdict: pass, rows: [[2, x], [1, x], [null, y]]}
    - {verdict: fail, rows: [[2, x], [1, null]]}

- kind: group by
  rule: |
    group by:
      group_limit: 10
      query: SELECT b, count(*) AS n FROM t GROUP BY b
      fields: [b]
      checks:
        - n:
            name: Few of each
            warn: when > 1
            fail: when > 2
  columns: b string
  runs:
    - {verdict: pass, rows: [[x], [y]]}
    - {verdict: warn, rows: [[x], [x]]}
    - {verdict: fail, rows: [[x], [x], [x]]}
