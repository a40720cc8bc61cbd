- kind: missing_count
  rule: missing_count(a) = 0
  columns: a int
  runs:
    - {verdict: pass, rows: [[1]]}
    - {verdict: pass, rows: []}
    - {verdict: fail, rows: [[1], [null]]}

- kind: missing_count
  rule: missing_count("b") < 2
  columns: b string
  runs:
    - {verdict: pass, rows: [[''], [null]]}
    - {verdict: fail, rows: [[null], [null]]}

- kind: missing_count
  rule: missing_count(a) > 0
  columns: a int
  runs:
    - {verdict: pass, rows: [[null]]}
    - {verdict: fail, rows: [[1]]}
    - {verdict: fail, rows: []}

- kind: missing_count
  rule: missing_count(a) = 1
  columns: a int
  runs:
    - {verdict: pass, rows: [[null], [1]]}
    - {verdict: fail, rows: [[1]]}
    - {verdict: fail, rows: [[null], [null]]}

- kind: missing_percent
  rule: missing_percent(a) < 50%
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [2], [null]]}
    - {verdict: pass, rows: []}
    - {verdict: fail, rows: [[1], [null]]}

- kind: missing_percent
  rule: missing_percent(a) <= 33.33
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [2], [null]]}
    - {verdict: fail, rows: [[1], [null]]}

- kind: missing_percent
  rule: missing_percent(a) < 66.67 %
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [null]]}
    - {verdict: fail, rows: [[1], [null], [null]]}

- kind: missing_percent
  rule: missing_percent(a) <= 3.12
  columns: a int
  runs:
    - {verdict: pass, rows: [[null], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1]]}
    - {verdict: fail, rows: [[null], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1]]}

- kind: missing_percent
  rule: missing_percent(a) < 9.38
  columns: a int
  runs:
    - {verdict: pass, rows: [[null], [null], [null], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1]]}
    - {verdict: fail, rows: [[null], [null], [null], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1], [1]]}

- kind: missing_percent
  rule: missing_percent(a) between 33.33 and 50
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [2], [null]]}
    - {verdict: pass, rows: [[1], [null]]}
    - {verdict: fail, rows: [[null]]}
    - {verdict: fail, rows: []}

- kind: missing_percent
  rule: |
    missing_percent(a) < 50:
      filter: b = 'x'
  columns: a int, b string
  runs:
    - {verdict: pass, rows: [[null, y]]}
    - {verdict: fail, rows: [[null, x], [1, x], [1, y]]}

- kind: missing values
  rule: |
    missing_count(b) = 0:
      missing values: [n/a, '']
  columns: b string
  runs:
    - {verdict: pass, rows: [[N/A]]}
    - {verdict: fail, rows: [[n/a]]}
    - {verdict: fail, rows: [['']]}
    - {verdict: fail, rows: [[null]]}

- kind: missing values
  rule: |
    missing_count(a) <= 1:
      missing values: [0, -1]
  columns: a int
  runs:
    - {verdict: pass, rows: [[0], [1]]}
    - {verdict: pass, rows: [[null]]}
    - {verdict: fail, rows: [[null], [-1]]}

- kind: missing regex
  rule: |
    missing_count(b) = 0:
      missing regex: '-\d'
  columns: b string
  runs:
    - {verdict: pass, rows: [[a-]]}
    - {verdict: fail, rows: [[a-1b]]}
    - {verdict: fail, rows: [[null]]}

- kind: missing format
  rule: |
    missing_count(b) < 2:
      missing format: integer
  columns: b string
  runs:
    - {verdict: pass, rows: [['1'], [1a]]}
    - {verdict: fail, rows: [['1'], [null]]}

- kind: valid values
  rule: |
    invalid_count(b) = 0:
      valid values: [x, NO]
  columns: b string
  runs:
    - {verdict: pass, rows: [[x], ['NO'], [null]]}
    - {verdict: pass, rows: []}
    - {verdict: fail, rows: [[X]]}

- kind: valid values
  rule: |
    invalid_count(a) = 0:
      valid values: [1, 010]
  columns: a int
  runs:
    - {verdict: pass, rows: [[10]]}
    - {verdict: fail, rows: [[8]]}

- kind: valid values
  rule: |
    invalid_count(a) = 0:
      valid values: [true]
  columns: a boolean
  runs:
    - {verdict: pass, rows: [[true], [null]]}
    - {verdict: fail, rows: [[false]]}

- kind: valid values
  rule: |
    invalid_count(b) = 0:
      valid values: [x]
      missing values: [y]
  columns: b string
  runs:
    - {verdict: pass, rows: [[x], [y], [null]]}
    - {verdict: fail, rows: [[z]]}

- kind: valid regex
  rule: |
    invalid_count(b) = 0:
      valid regex: '\d{2}'
  columns: b string
  runs:
    - {verdict: pass, rows: [[a12b], [null]]}
    - {verdict: fail, rows: [['1']]}

- kind: valid regex
  rule: |
    invalid_count(b) = 0:
      valid regex: ^[a-z]+$
  columns: b string
  runs:
    - {verdict: pass, rows: [[ab]]}
    - {verdict: fail, rows: [['ab

      ']]}
    - {verdict: fail, rows: [[a1]]}

- kind: valid length
  rule: |
    invalid_count(b) = 0:
      valid length: 2
  columns: b string
  runs:
    - {verdict: pass, rows: [[éa], [null]]}
    - {verdict: fail, rows: [[a]]}
    - {verdict: fail, rows: [[abc]]}

- kind: valid min length, valid max length
  rule: |
    invalid_count(b) = 0:
      valid min length: 1
      valid max length: 2
  columns: b string
  runs:
    - {verdict: pass, rows: [[a], [ab], [null]]}
    - {verdict: fail, rows: [['']]}
    - {verdict: fail, rows: [[abc]]}

- kind: valid min, valid max
  rule: |
    invalid_count(a) = 0:
      valid min: 0
      valid max: 2.5
  columns: a double
  runs:
    - {verdict: pass, rows: [[0], [2.5], [null]]}
    - {verdict: fail, rows: [[-1]]}
    - {verdict: fail, rows: [[2.6]]}

- kind: valid min, valid max
  rule: |
    invalid_count(a) <= 1:
      valid min: 0
      valid max: 2
  columns: a int
  runs:
    - {verdict: pass, rows: [[-1], [null], [2]]}
    - {verdict: fail, rows: [[-1], [3]]}

- kind: valid min, valid max
  rule: |
    invalid_count(b) = 0:
      valid format: decimal comma
      valid min: 1.5
  columns: b string
  runs:
    - {verdict: pass, rows: [['1,5'], [null]]}
    - {verdict: fail, rows: [['1,4']]}
    - {verdict: fail, rows: [[x]]}

- kind: valid format
  rule: |
    invalid_count(b) = 0:
      valid format: integer
  columns: b string
  runs:
    - {verdict: pass, rows: [[' - 1 '], [null]]}
    - {verdict: fail, rows: [['1.0']]}
    - {verdict: fail, rows: [['1

      ']]}

- kind: valid format
  rule: |
    invalid_count(b) < 2:
      valid format: email
      valid max length: 6
  columns: b string
  runs:
    - {verdict: pass, rows: [[é@b.cd], [a@b.c]]}
    - {verdict: fail, rows: [[a@b.c], [ab@c.de]]}

- kind: invalid values
  rule: |
    invalid_count(b) = 0:
      invalid values: [x]
  columns: b string
  runs:
    - {verdict: pass, rows: [[y], [null]]}
    - {verdict: fail, rows: [[x]]}

- kind: invalid values
  rule: |
    invalid_count(b) < 2:
      invalid values: [x]
      valid length: 1
  columns: b string
  runs:
    - {verdict: pass, rows: [[x], [y]]}
    - {verdict: fail, rows: [[x], [yy]]}

- kind: invalid regex
  rule: |
    invalid_count(b) = 0:
      invalid regex: x
  columns: b string
  runs:
    - {verdict: pass, rows: [[y], [null]]}
    - {verdict: fail, rows: [[axa]]}

- kind: invalid format
  rule: |
    invalid_count(b) = 0:
      invalid format: positive integer
  columns: b string
  runs:
    - {verdict: pass, rows: [['-1'], [1a], [null]]}
    - {verdict: fail, rows: [['+1']]}

- kind: include null
  rule: |
    invalid_count(b) = 0:
      valid values: [x]
      include null: true
  columns: b string
  runs:
    - {verdict: pass, rows: [[x]]}
    - {verdict: fail, rows: [[null]]}
    - {verdict: fail, rows: [[y]]}

- kind: include null
  rule: |
    invalid_count(b) < 2:
      valid values: [x]
      missing values: [y]
      include null: true
  columns: b string
  runs:
    - {verdict: pass, rows: [[null], [y]]}
    - {verdict: fail, rows: [[null], [z]]}

- kind: invalid_percent
  rule: |
    invalid_percent(b) < 50%:
      valid values: [x]
  columns: b string
  runs:
    - {verdict: pass, rows: [[y], [null], [null]]}
    - {verdict: pass, rows: []}
    - {verdict: fail, rows: [[y], [null]]}

- kind: invalid_percent
  rule: |
    invalid_percent(b) < 50%:
      valid values: [x]
      missing values: [z]
  columns: b string
  runs:
    - {verdict: pass, rows: [[y], [z], [z]]}
    - {verdict: fail, rows: [[y], [z]]}

- kind: invalid_percent
  rule: |
    invalid_percent(a) > 0:
      valid max: 1
  columns: a int
  runs:
    - {verdict: pass, rows: [[2]]}
    - {verdict: fail, rows: [[1], [null]]}
    - {verdict: fail, rows: []}
