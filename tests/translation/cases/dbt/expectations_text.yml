- kind: dbt_expectations.expect_column_value_lengths_to_equal
  column: a
  rule:
    dbt_expectations.expect_column_value_lengths_to_equal: {value: 2}
  columns: a string
  runs:
    - {verdict: pass, rows: [[ab], [éé], [null]]}
    - {verdict: fail, rows: [[abc]]}
    - {verdict: fail, rows: [['']]}

- kind: dbt_expectations.expect_column_value_lengths_to_be_between
  column: a
  rule:
    dbt_expectations.expect_column_value_lengths_to_be_between: {min_value: 1, max_value: 2}
  columns: a string
  runs:
    - {verdict: pass, rows: [[a], [ab], [null]]}
    - {verdict: fail, rows: [['']]}
    - {verdict: fail, rows: [[abc]]}

- kind: dbt_expectations.expect_column_value_lengths_to_be_between
  column: a
  rule:
    dbt_expectations.expect_column_value_lengths_to_be_between: {min_value: 1, max_value: 3, strictly: true}
  columns: a string
  runs:
    - {verdict: pass, rows: [[ab]]}
    - {verdict: fail, rows: [[a]]}
    - {verdict: fail, rows: [[abc]]}

- kind: dbt_expectations.expect_column_value_lengths_to_be_between
  column: a
  rule:
    dbt_expectations.expect_column_value_lengths_to_be_between: {min_value: 0, max_value: b}
  columns: a string, b int
  runs:
    - {verdict: pass, rows: [[ab, 2]]}
    - {verdict: fail, rows: [[ab, 1]]}

- kind: dbt_expectations.expect_column_values_to_match_regex
  column: a
  rule:
    dbt_expectations.expect_column_values_to_match_regex: {regex: '\d{2}'}
  columns: a string
  runs:
    - {verdict: pass, rows: [[x12z], [null]]}
    - {verdict: fail, rows: [[x1z]]}

- kind: dbt_expectations.expect_column_values_to_match_regex
  column: a
  rule:
    dbt_expectations.expect_column_values_to_match_regex: {regex: '^[a-z]+$', flags: i, is_raw: true}
  columns: a string
  runs:
    - {verdict: pass, rows: [[aB]]}
    - {verdict: fail, rows: [[a1]]}
    - {verdict: fail, rows: [["a\n"]]}

- kind: dbt_expectations.expect_column_values_to_match_regex
  column: a
  rule:
    dbt_expectations.expect_column_values_to_match_regex: {regex: "^it''s"}
  columns: a string
  runs:
    - {verdict: pass, rows: [["it's"]]}
    - {verdict: fail, rows: [[its]]}

- kind: dbt_expectations.expect_column_values_to_not_match_regex
  column: a
  rule:
    dbt_expectations.expect_column_values_to_not_match_regex: {regex: '\d'}
  columns: a string
  runs:
    - {verdict: pass, rows: [[x], [null]]}
    - {verdict: fail, rows: [[x1]]}

- kind: dbt_expectations.expect_column_values_to_match_regex_list
  column: a
  rule:
    dbt_expectations.expect_column_values_to_match_regex_list: {regex_list: [^a, b$]}
  columns: a string
  runs:
    - {verdict: pass, rows: [[ax], [xb], [null]]}
    - {verdict: fail, rows: [[ba]]}

- kind: dbt_expectations.expect_column_values_to_match_regex_list
  column: a
  rule:
    dbt_expectations.expect_column_values_to_match_regex_list: {regex_list: [^a, b$], match_on: all, flags: i}
  columns: a string
  runs:
    - {verdict: pass, rows: [[AB]]}
    - {verdict: fail, rows: [[ax]]}

- kind: dbt_expectations.expect_column_values_to_not_match_regex_list
  column: a
  rule:
    dbt_expectations.expect_column_values_to_not_match_regex_list: {regex_list: [^a, b$]}
  columns: a string
  runs:
    - {verdict: pass, rows: [[ax], [xx], [null]]}
    - {verdict: fail, rows: [[ab]]}

- kind: dbt_expectations.expect_column_values_to_not_match_regex_list
  column: a
  rule:
    dbt_expectations.expect_column_values_to_not_match_regex_list: {regex_list: [^a, b$], match_on: all}
  columns: a string
  runs:
    - {verdict: pass, rows: [[ba]]}
    - {verdict: fail, rows: [[ax]]}

- kind: dbt_expectations.expect_column_values_to_match_like_pattern
  column: a
  rule:
    dbt_expectations.expect_column_values_to_match_like_pattern: {like_pattern: a_c%}
  columns: a string
  runs:
    - {verdict: pass, rows: [[abc], [abcd], [null]]}
    - {verdict: fail, rows: [[Abc]]}
    - {verdict: fail, rows: [[xabc]]}

- kind: dbt_expectations.expect_column_values_to_not_match_like_pattern
  column: a
  rule:
    dbt_expectations.expect_column_values_to_not_match_like_pattern: {like_pattern: "%@%"}
  columns: a string
  runs:
    - {verdict: pass, rows: [[a], [null]]}
    - {verdict: fail, rows: [[a@b]]}

- kind: dbt_expectations.expect_column_values_to_match_like_pattern_list
  column: a
  rule:
    dbt_expectations.expect_column_values_to_match_like_pattern_list: {like_pattern_list: [a%, "%b"]}
  columns: a string
  runs:
    - {verdict: pass, rows: [[ax], [xb], [null]]}
    - {verdict: fail, rows: [[ba]]}

- kind: dbt_expectations.expect_column_values_to_match_like_pattern_list
  column: a
  rule:
    dbt_expectations.expect_column_values_to_match_like_pattern_list: {like_pattern_list: [a%, "%b"], match_on: all}
  columns: a string
  runs:
    - {verdict: pass, rows: [[ab]]}
    - {verdict: fail, rows: [[ax]]}

- kind: dbt_expectations.expect_column_values_to_not_match_like_pattern_list
  column: a
  rule:
    dbt_expectations.expect_column_values_to_not_match_like_pattern_list: {like_pattern_list: [a%, "%b"]}
  columns: a string
  runs:
    - {verdict: pass, rows: [[ax], [null]]}
    - {verdict: fail, rows: [[ab]]}

- kind: dbt_expectations.expect_column_values_to_not_match_like_pattern_list
  column: a
  rule:
    dbt_expectations.expect_column_values_to_not_match_like_pattern_list: {like_pattern_list: [a%, "%b"], match_on: all}
  columns: a string
  runs:
    - {verdict: pass, rows: [[ba]]}
    - {verdict: fail, rows: [[ax]]}

- kind: dbt_expectations.expect_column_values_to_have_consistent_casing
  column: a
  rule: dbt_expectations.expect_column_values_to_have_consistent_casing
  columns: a string
  runs:
    - {verdict: pass, rows: [[x], [x], [Z]]}
    - {verdict: fail, rows: [[x], [X]]}
    - {verdict: fail, rows: [[x], [null]]}
    - {verdict: pass, rows: []}

- kind: dbt_expectations.expect_column_values_to_have_consistent_casing
  column: a
  rule:
    dbt_expectations.expect_column_values_to_have_consistent_casing: {display_inconsistent_columns: true}
  columns: a string
  runs:
    - {verdict: pass, rows: [[x], [null]]}
    - {verdict: fail, rows: [[x], [X]]}
