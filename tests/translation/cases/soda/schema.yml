- kind: when required column missing
  rule: |
    schema:
      fail:
        when required column missing: [a, b]
  columns: a int, b string, c int
  runs:
    - {verdict: pass, rows: [[null, null, null]]}

- kind: when required column missing
  rule: |
    schema:
      fail:
        when required column missing: [a, b]
  columns: a int
  runs:
    - {verdict: fail, rows: [[null]]}

- kind: when required column missing
  rule: |
    schema:
      warn:
        when required column missing: [b]
  columns: a int
  runs:
    - {verdict: warn, rows: [[null]]}

- kind: when forbidden column present
  rule: |
    schema:
      fail:
        when forbidden column present: [ssn, '%card*']
  columns: a int, my_ssn int
  runs:
    - {verdict: pass, rows: [[null, null]]}

- kind: when forbidden column present
  rule: |
    schema:
      fail:
        when forbidden column present: [ssn, '%card*']
  columns: ssn int
  runs:
    - {verdict: fail, rows: [[null]]}

- kind: when forbidden column present
  rule: |
    schema:
      fail:
        when forbidden column present: [ssn, '%card*']
  columns: ssn_hash int
  runs:
    - {verdict: fail, rows: [[null]]}

- kind: when forbidden column present
  rule: |
    schema:
      fail:
        when forbidden column present: [ssn, '%card*']
  columns: a_card_no int
  runs:
    - {verdict: fail, rows: [[null]]}

- kind: when wrong column type
  rule: |
    schema:
      fail:
        when wrong column type: {a: integer, b: varchar}
  columns: a int, b string, c int
  runs:
    - {verdict: pass, rows: [[null, null, null]]}

- kind: when wrong column type
  rule: |
    schema:
      fail:
        when wrong column type: {a: integer, b: varchar}
  columns: a bigint, b string
  runs:
    - {verdict: fail, rows: [[null, null]]}

- kind: when wrong column type
  rule: |
    schema:
      fail:
        when wrong column type: {a: integer, b: varchar}
  columns: a int
  runs:
    - {verdict: fail, rows: [[null]]}

- kind: when wrong column type
  rule: |
    schema:
      fail:
        when wrong column type: {a: double, b: boolean, c: date, e: bigint, f: 'decimal(9,2)'}
  columns: a double, b boolean, c date, e bigint, f decimal(9,2)
  runs:
    - {verdict: pass, rows: [[null, null, null, null, null]]}

- kind: when wrong column index
  rule: |
    schema:
      fail:
        when wrong column index: {b: 1}
  columns: a int, b string, c int
  runs:
    - {verdict: pass, rows: [[null, null, null]]}

- kind: when wrong column index
  rule: |
    schema:
      fail:
        when wrong column index: {b: 1}
  columns: b string, a int
  runs:
    - {verdict: fail, rows: [[null, null]]}

- kind: when wrong column index
  rule: |
    schema:
      fail:
        when wrong column index: {b: 1}
  columns: a int
  runs:
    - {verdict: fail, rows: [[null]]}

- kind: when mismatching columns
  rule: |
    schema:
      fail:
        when mismatching columns: {a: integer, b: }
  columns: b string, a int
  runs:
    - {verdict: pass, rows: [[null, null]]}

- kind: when mismatching columns
  rule: |
    schema:
      fail:
        when mismatching columns: {a: integer, b: }
  columns: a int, b string, c int
  runs:
    - {verdict: fail, rows: [[null, null, null]]}

- kind: when mismatching columns
  rule: |
    schema:
      fail:
        when mismatching columns: {a: integer, b: }
  columns: a bigint, b string
  runs:
    - {verdict: fail, rows: [[null, null]]}
