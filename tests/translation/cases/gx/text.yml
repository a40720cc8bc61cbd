- kind: expect_column_value_lengths_to_be_between
  rule: {column: a, min_value: 2, max_value: 3}
  columns: a string
  runs:
    - {verdict: pass, rows: [[ab], ['äöü'], [null]]}
    - {verdict: fail, rows: [[a]]}
    - {verdict: fail, rows: [[abcd]]}

- kind: expect_column_value_lengths_to_be_between
  rule: {column: a, min_value: 1, max_value: 3, strict_min: true, strict_max: true}
  only: gx
  columns: a string
  runs:
    - {verdict: pass, rows: [[ab]]}
    - {verdict: fail, rows: [[a]]}
    - {verdict: fail, rows: [[abc]]}

- kind: expect_column_value_lengths_to_be_between
  rule: {column: a, min_value: 0, max_value: 2, mostly: 0.5}
  columns: a string
  runs:
    - {verdict: pass, rows: [[''], [abc]]}
    - {verdict: fail, rows: [[abc], [null], [null]]}

- kind: expect_column_value_lengths_to_equal
  rule: {column: a, value: 2}
  columns: a string
  runs:
    - {verdict: pass, rows: [[ab], [null]]}
    - {verdict: fail, rows: [[a]]}
    - {verdict: fail, rows: [[abc]]}

- kind: expect_column_values_to_match_regex
  rule: {column: a, regex: '[0-9]{2}'}
  columns: a string
  runs:
    - {verdict: pass, rows: [[a12b], [null]]}
    - {verdict: fail, rows: [[a1]]}

- kind: expect_column_values_to_match_regex
  rule: {column: a, regex: '^\d+$', mostly: 0.5}
  columns: a string
  runs:
    - {verdict: pass, rows: [['12'], [x]]}
    - {verdict: pass, rows: [["12\n"]]}
    - {verdict: pass, rows: [['١٢']]}
    - {verdict: fail, rows: [[x], [null], [null]]}

- kind: expect_column_values_to_not_match_regex
  rule: {column: a, regex: '^ | $'}
  columns: a string
  runs:
    - {verdict: pass, rows: [['a b'], [null]]}
    - {verdict: fail, rows: [['a ']]}

- kind: expect_column_values_to_match_regex_list
  rule: {column: a, regex_list: ['^a', b]}
  columns: a string
  runs:
    - {verdict: pass, rows: [[ax], [xb], [null]]}
    - {verdict: fail, rows: [[xa]]}

- kind: expect_column_values_to_match_regex_list
  rule: {column: a, regex_list: ['^a', '\d'], match_on: all, mostly: 0.5}
  columns: a string
  runs:
    - {verdict: pass, rows: [[a1], [a]]}
    - {verdict: fail, rows: [[a], ['1'], [a1], [null]]}

- kind: expect_column_values_to_not_match_regex_list
  rule: {column: a, regex_list: ['^a', b]}
  columns: a string
  runs:
    - {verdict: pass, rows: [[xa], [null]]}
    - {verdict: fail, rows: [[xb]]}
    - {verdict: fail, rows: [[a]]}

- kind: expect_column_values_to_match_like_pattern
  rule: {column: a, like_pattern: 'a_%'}
  engine: sqlite
  columns: a string
  runs:
    - {verdict: pass, rows: [[ab], [abc], [null]]}
    - {verdict: fail, rows: [[a]]}
    - {verdict: fail, rows: [[bab]]}

- kind: expect_column_values_to_match_like_pattern
  rule: {column: a, like_pattern: '%!%', escape: '!'}
  engine: sqlite
  only: gx
  columns: a string
  runs:
    - {verdict: pass, rows: [['5%']]}
    - {verdict: fail, rows: [['5']]}

- kind: expect_column_values_to_not_match_like_pattern
  rule: {column: a, like_pattern: 'a%'}
  engine: sqlite
  columns: a string
  runs:
    - {verdict: pass, rows: [[ba], [null]]}
    - {verdict: fail, rows: [[ab]]}

- kind: expect_column_values_to_match_like_pattern_list
  rule: {column: a, like_pattern_list: ['a%', '%b']}
  engine: sqlite
  columns: a string
  runs:
    - {verdict: pass, rows: [[ax], [xb], [null]]}
    - {verdict: fail, rows: [[x]]}

- kind: expect_column_values_to_match_like_pattern_list
  rule: {column: a, like_pattern_list: ['a%', '%b'], match_on: all}
  engine: sqlite
  columns: a string
  runs:
    - {verdict: pass, rows: [[ab]]}
    - {verdict: fail, rows: [[ax]]}

- kind: expect_column_values_to_not_match_like_pattern_list
  rule: {column: a, like_pattern_list: ['a%', '%b']}
  engine: sqlite
  columns: a string
  runs:
    - {verdict: pass, rows: [[x], [null]]}
    - {verdict: fail, rows: [[ax]]}

- kind: expect_column_values_to_match_strftime_format
  rule: {column: a, strftime_format: '%Y-%m-%d'}
  columns: a string
  runs:
    - {verdict: pass, rows: [['2024-01-31'], ['2024-1-5'], [null]]}
    - {verdict: fail, rows: [['2024-02-30']]}
    - {verdict: fail, rows: [['24-01-01']]}
    - {verdict: fail, rows: [['2024-01-01 10:00:00']]}
    - {verdict: fail, rows: [['']]}

- kind: expect_column_values_to_match_strftime_format
  rule: {column: a, strftime_format: '%Y-%m-%dT%H:%M:%S.%fZ'}
  columns: a string
  runs:
    - {verdict: pass, rows: [['2024-01-31T23:59:01.5Z'], ['2024-01-31T03:09:01.123456Z']]}
    - {verdict: fail, rows: [['2024-01-31T24:00:00.0Z']]}
    - {verdict: fail, rows: [['2024-01-31T23:59:01Z']]}

- kind: expect_column_values_to_match_strftime_format
  rule: {column: a, strftime_format: '%Y%m%d', mostly: 0.5}
  columns: a string
  runs:
    - {verdict: pass, rows: [['20240131'], [x]]}
    - {verdict: fail, rows: [['20241341'], [null], [null]]}

- kind: expect_column_values_to_match_strftime_format
  rule: {column: a, strftime_format: '%d %b %y, %I:%M %p'}
  columns: a string
  runs:
    - {verdict: pass, rows: [['31 Jan 24, 1:05 PM']]}
    - {verdict: fail, rows: [['31 Jan 24, 13:05 PM']]}

- kind: expect_column_values_to_match_strftime_format
  rule: {column: a, strftime_format: '%H:%M'}
  columns: a string
  runs:
    - {verdict: pass, rows: [['23:59']]}
    - {verdict: fail, rows: [['23:60']]}

- kind: expect_column_values_to_be_json_parseable
  rule: {column: a}
  columns: a string
  runs:
    - {verdict: pass, rows: [['{"a": [1]}'], ['1'], [null]]}
    - {verdict: fail, rows: [['{''a'': 1}']]}
    - {verdict: fail, rows: [['']]}

- kind: expect_column_value_lengths_to_be_between
  rule: {column: a, min_value: 2, max_value: 2}
  columns: a string
  runs:
    - {verdict: pass, rows: [[ab], [null]]}
    - {verdict: fail, rows: [[a]]}
    - {verdict: fail, rows: [[abc]]}
