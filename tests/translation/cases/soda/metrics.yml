- kind: min
  rule: min(a) >= 1
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [null]]}
    - {verdict: pass, rows: [[null]]}
    - {verdict: pass, rows: []}
    - {verdict: fail, rows: [[0], [1]]}

- kind: max
  rule: max(a) < 2
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [null]]}
    - {verdict: fail, rows: [[2]]}

- kind: max
  rule: |
    max(b) < 2:
      valid format: percentage
  columns: b string
  runs:
    - {verdict: pass, rows: [['1,5 %'], ['9']]}
    - {verdict: fail, rows: [[2%]]}

- kind: avg
  rule: avg(a) = 1.5
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [2], [null]]}
    - {verdict: fail, rows: [[1]]}

- kind: avg
  rule: |
    avg(a) = 2:
      missing values: [9]
      valid min: 1
  columns: a int
  runs:
    - {verdict: pass, rows: [[2], [9], [0]]}
    - {verdict: fail, rows: [[2], [1]]}

- kind: avg
  rule: |
    avg(a) = 2:
      invalid values: [9]
  columns: a int
  runs:
    - {verdict: pass, rows: [[2], [9]]}
    - {verdict: fail, rows: [[2], [1]]}

- kind: avg
  rule: |
    avg(a) = 2:
      invalid values: [3]
      valid min: 1
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [3]]}
    - {verdict: fail, rows: [[2], [3]]}

- kind: sum
  rule: |
    sum(a) > 2:
      filter: b = 'x'
  columns: a int, b string
  runs:
    - {verdict: pass, rows: [[3, x], [-5, null]]}
    - {verdict: pass, rows: [[1, y]]}
    - {verdict: fail, rows: [[2, x], [5, y]]}

- kind: stddev
  rule: stddev(a) > 1.2
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [3], [null]]}
    - {verdict: pass, rows: [[1]]}
    - {verdict: fail, rows: [[1], [2]]}

- kind: stddev_samp
  rule: stddev_samp(a) > 1.2
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [3], [null]]}
    - {verdict: pass, rows: [[1]]}
    - {verdict: fail, rows: [[1], [2]]}

- kind: variance
  rule: variance(a) > 1.2
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [3], [null]]}
    - {verdict: pass, rows: [[1]]}
    - {verdict: fail, rows: [[1], [2]]}

- kind: var_samp
  rule: var_samp(a) > 1.2
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [3], [null]]}
    - {verdict: pass, rows: [[1]]}
    - {verdict: fail, rows: [[1], [2]]}

- kind: stddev_pop
  rule: stddev_pop(a) > 1.2
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [4], [null]]}
    - {verdict: fail, rows: [[1], [3]]}
    - {verdict: fail, rows: [[1]]}

- kind: var_pop
  rule: var_pop(a) > 1.2
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [4], [null]]}
    - {verdict: fail, rows: [[1], [3]]}
    - {verdict: fail, rows: [[1]]}

- kind: percentile
  rule: percentile(a, 0.5) = 2
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [2], [3], [4], [null]]}
    - {verdict: pass, rows: [[null]]}
    - {verdict: fail, rows: [[1], [3]]}

- kind: percentile
  rule: |
    percentile(a, 0.9) < 5:
      missing values: [9]
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [9]]}
    - {verdict: fail, rows: [[1], [5]]}

- kind: min_length
  rule: min_length(b) >= 2
  columns: b string
  runs:
    - {verdict: pass, rows: [[ab], [null]]}
    - {verdict: fail, rows: [[é], [abc]]}

- kind: max_length
  rule: max_length(b) <= 2
  columns: b string
  runs:
    - {verdict: pass, rows: [[éé], [null]]}
    - {verdict: pass, rows: []}
    - {verdict: fail, rows: [[abc]]}

- kind: avg_length
  rule: avg_length(b) between 1 and 2
  columns: b string
  runs:
    - {verdict: pass, rows: [[''], [abcd], [null]]}
    - {verdict: fail, rows: [[abc]]}

- kind: duplicate_count
  rule: duplicate_count(a) = 0
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [2], [null], [null]]}
    - {verdict: pass, rows: []}
    - {verdict: fail, rows: [[1], [1]]}

- kind: duplicate_count
  rule: duplicate_count(a) < 2
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [1], [1], [null], [null]]}
    - {verdict: fail, rows: [[1], [1], [2], [2]]}

- kind: duplicate_count
  rule: duplicate_count(a, b) = 0
  columns: a int, b string
  runs:
    - {verdict: pass, rows: [[1, x], [1, y], [1, null], [1, null]]}
    - {verdict: fail, rows: [[1, x], [1, x]]}

- kind: duplicate_count
  rule: |
    duplicate_count(a) = 0:
      filter: b = 'x'
      missing values: [1]
  columns: a int, b string
  runs:
    - {verdict: pass, rows: [[1, x], [1, y]]}
    - {verdict: fail, rows: [[1, x], [1, x]]}

- kind: duplicate_percent
  rule: duplicate_percent(a) < 30%
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [1], [1], [null]]}
    - {verdict: pass, rows: []}
    - {verdict: fail, rows: [[1], [1], [2]]}

- kind: duplicate_percent
  rule: duplicate_percent(a) = 33.33
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [1], [2]]}
    - {verdict: fail, rows: [[1], [1]]}
    - {verdict: fail, rows: []}

- kind: metric expression
  rule: |
    spread < 3:
      spread expression: max(a) - min(a)
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [3], [null]]}
    - {verdict: pass, rows: [[null]]}
    - {verdict: fail, rows: [[1], [4]]}

- kind: metric query
  rule: |
    top < 3:
      top query: SELECT max(a) FROM t;
  columns: a int
  runs:
    - {verdict: pass, rows: [[2], [null]]}
    - {verdict: fail, rows: [[3]]}

- kind: metric query
  rule: |
    top:
      top query: SELECT t.a FROM t ORDER BY a DESC -- the first counts
      warn: when > 1
      fail: when > 2
  columns: a int, b string
  runs:
    - {verdict: pass, rows: [[1, x]]}
    - {verdict: warn, rows: [[2, null], [1, null]]}
    - {verdict: fail, rows: [[3, x], [1, x]]}

- kind: metric query
  rule: |
    late:
      late query: |
        SELECT COUNT(*) AS late
        FROM t AS own WHERE own.a > 1 -- NULL is not late
      warn: when > 0
      fail: when >= 2
  columns: a int
  runs:
    - {verdict: pass, rows: []}
    - {verdict: pass, rows: [[1], [null]]}
    - {verdict: warn, rows: [[2], [null]]}
    - {verdict: fail, rows: [[2], [2]]}

- kind: metric query
  rule: |
    first < 2:
      first query: SELECT count(*) FROM t WHERE a > 0 GROUP BY a ORDER BY a
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [2], [2]]}
    - {verdict: fail, rows: [[1], [1], [2]]}

- kind: metric query
  rule: |
    large between 1 and 2:
      large query: SELECT count(*) FROM t WHERE a > 1
  columns: a int
  runs:
    - {verdict: fail, rows: [[1], [null]]}
    - {verdict: pass, rows: [[2], [2]]}
