- kind: dbt_utils.accepted_range
  column: a
  rule: {dbt_utils.accepted_range: {min_value: 0, max_value: 5}}
  columns: a int
  runs:
    - {verdict: pass, rows: [[0], [5], [null]]}
    - {verdict: fail, rows: [[-1]]}
    - {verdict: fail, rows: [[6]]}

- kind: dbt_utils.accepted_range
  column: a
  rule: {dbt_utils.accepted_range: {min_value: 0, max_value: 1.5, inclusive: false}}
  columns: a double
  runs:
    - {verdict: pass, rows: [[1]]}
    - {verdict: fail, rows: [[0]]}
    - {verdict: fail, rows: [[1.5]]}

- kind: dbt_utils.accepted_range
  column: a
  rule: {dbt_utils.accepted_range: {min_value: 0, max_value: b}}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, 1], [1, null]]}
    - {verdict: fail, rows: [[2, 1]]}
    - {verdict: fail, rows: [[-1, null]]}

- kind: dbt_utils.accepted_range
  column: a
  rule: {dbt_utils.accepted_range: {min_value: "'2024-01-05'"}}
  columns: a date
  runs:
    - {verdict: pass, rows: [[2024-01-05]]}
    - {verdict: fail, rows: [[2024-01-04]]}

- kind: dbt_utils.accepted_range
  column: a
  rule: {dbt_utils.accepted_range: {min_value: 0, max_value: 5, error_if: "> 1"}}
  columns: a int
  runs:
    - {verdict: warn, rows: [[-1]]}
    - {verdict: fail, rows: [[-1], [6]]}

- kind: dbt_utils.expression_is_true
  rule: {dbt_utils.expression_is_true: {expression: a < b}}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, 2], [null, 1]]}
    - {verdict: fail, rows: [[1, 1]]}
    - {verdict: pass, rows: []}

- kind: dbt_utils.expression_is_true
  column: a
  rule: {dbt_utils.expression_is_true: {expression: ">= 1 or b = 0"}}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, 1], [0, 0], [null, 1]]}
    - {verdict: fail, rows: [[0, 1]]}

- kind: dbt_utils.expression_is_true
  column: a
  rule: {dbt_utils.expression_is_true: {expression: "<= (select max(b) from {{ ref('u') }})"}}
  columns: a int
  others: {u: {columns: 'b int', rows: [[1], [2], [2], [null]]}}
  runs:
    - {verdict: pass, rows: [[2], [null]]}
    - {verdict: fail, rows: [[3]]}

- kind: dbt_utils.not_accepted_values
  column: a
  rule: {dbt_utils.not_accepted_values: {values: [x, 1]}}
  columns: a string
  runs:
    - {verdict: pass, rows: [[X], [null]]}
    - {verdict: fail, rows: [[x]]}
    - {verdict: fail, rows: [['1']]}

- kind: dbt_utils.not_accepted_values
  column: a
  rule: {dbt_utils.not_accepted_values: {values: [1, 2], quote: false, error_if: "> 1"}}
  columns: a int
  runs:
    - {verdict: pass, rows: [[3]]}
    - {verdict: warn, rows: [[1], [1]]}
    - {verdict: fail, rows: [[1], [2]]}

- kind: dbt_utils.not_empty_string
  column: a
  rule: dbt_utils.not_empty_string
  columns: a string
  runs:
    - {verdict: pass, rows: [[x], [null], ["\t"]]}
    - {verdict: fail, rows: [['']]}
    - {verdict: fail, rows: [['  ']]}

- kind: dbt_utils.not_empty_string
  column: a
  rule: {dbt_utils.not_empty_string: {trim_whitespace: false}}
  columns: a string
  runs:
    - {verdict: pass, rows: [[' ']]}
    - {verdict: fail, rows: [['']]}

- kind: dbt_utils.sequential_values
  column: a
  rule: dbt_utils.sequential_values
  columns: a int
  runs:
    - {verdict: pass, rows: [[2], [1], [3], [null]]}
    - {verdict: fail, rows: [[1], [3]]}
    - {verdict: fail, rows: [[1], [1]]}
    - {verdict: pass, rows: []}

- kind: dbt_utils.sequential_values
  column: a
  rule: {dbt_utils.sequential_values: {interval: 2, group_by_columns: [b]}}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, 1], [3, 1], [2, null], [4, null]]}
    - {verdict: fail, rows: [[1, 1], [2, 1]]}

- kind: dbt_utils.sequential_values
  column: a
  rule: {dbt_utils.sequential_values: {datepart: month}}
  columns: a date
  runs:
    - {verdict: pass, rows: [[2024-01-31], [2024-02-29], [null]]}
    - {verdict: fail, rows: [[2024-02-29], [2024-03-31]]}

- kind: dbt_utils.sequential_values
  column: a
  rule: {dbt_utils.sequential_values: {datepart: hour, interval: 2}}
  columns: a timestamp_ntz
  runs:
    - {verdict: pass, rows: [[2024-01-01 01:00:00], [2024-01-01 03:00:00]]}
    - {verdict: fail, rows: [[2024-01-01 01:00:00], [2024-01-01 02:00:00]]}

- kind: dbt_utils.mutually_exclusive_ranges
  rule: {dbt_utils.mutually_exclusive_ranges: {lower_bound_column: a, upper_bound_column: b}}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, 2], [2, 3], [5, 6]]}
    - {verdict: fail, rows: [[1, 3], [2, 4]]}
    - {verdict: fail, rows: [[1, 1]]}
    - {verdict: fail, rows: [[1, null]]}
    - {verdict: fail, rows: [[null, 1]]}
    - {verdict: pass, rows: []}

- kind: dbt_utils.mutually_exclusive_ranges
  rule: {dbt_utils.mutually_exclusive_ranges: {lower_bound_column: a, upper_bound_column: b, gaps: not_allowed, zero_length_range_allowed: true}}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, 1], [1, 2], [2, 3]]}
    - {verdict: fail, rows: [[1, 2], [3, 4]]}

- kind: dbt_utils.mutually_exclusive_ranges
  rule: {dbt_utils.mutually_exclusive_ranges: {lower_bound_column: a, upper_bound_column: "coalesce(b, 99)", gaps: required, partition_by: g}}
  columns: a int, b int, g int
  runs:
    - {verdict: pass, rows: [[1, 2, 1], [3, null, 1], [1, 2, 2]]}
    - {verdict: fail, rows: [[1, 2, 1], [2, 3, 1]]}

- kind: dbt_utils.at_least_one
  column: a
  rule: dbt_utils.at_least_one
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [null]]}
    - {verdict: fail, rows: [[null]]}
    - {verdict: fail, rows: []}

- kind: dbt_utils.at_least_one
  column: a
  rule: {dbt_utils.at_least_one: {group_by_columns: [b]}}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, 1], [null, 1]]}
    - {verdict: fail, rows: [[1, 1], [null, null]]}
    - {verdict: pass, rows: []}

- kind: dbt_utils.at_least_one
  column: a
  rule: {dbt_utils.at_least_one: {error_if: "> 1"}}
  columns: a int
  runs:
    - {verdict: warn, rows: [[null], [null]]}

- kind: dbt_utils.not_constant
  column: a
  rule: dbt_utils.not_constant
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [2]]}
    - {verdict: fail, rows: [[1], [1], [null]]}
    - {verdict: pass, rows: [[null]]}
    - {verdict: pass, rows: []}

- kind: dbt_utils.not_constant
  column: a
  rule: {dbt_utils.not_constant: {group_by_columns: [b]}}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, 1], [2, 1]]}
    - {verdict: fail, rows: [[1, 1], [2, 2]]}
    - {verdict: pass, rows: []}

- kind: dbt_utils.not_null_proportion
  column: a
  rule: {dbt_utils.not_null_proportion: {at_least: 0.5}}
  columns: a int
  runs:
    - {verdict: pass, rows: [[1], [null]]}
    - {verdict: fail, rows: [[1], [null], [null]]}
    - {verdict: pass, rows: []}

- kind: dbt_utils.not_null_proportion
  column: a
  rule: {dbt_utils.not_null_proportion: {at_least: 1}}
  columns: a int
  runs:
    - {verdict: pass, rows: [[1]]}
    - {verdict: fail, rows: [[1], [null]]}

- kind: dbt_utils.not_null_proportion
  column: a
  rule: {dbt_utils.not_null_proportion: {at_least: 0.1, at_most: 0.5, group_by_columns: [b]}}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, 1], [null, 1]]}
    - {verdict: fail, rows: [[1, 1], [null, 2]]}
    - {verdict: pass, rows: []}

- kind: dbt_utils.recency
  rule: {dbt_utils.recency: {field: a, datepart: day, interval: 1}}
  columns: a timestamp_ntz
  runs:
    - {verdict: pass, rows: [[<now-23h>], [<now-9d>], [null]]}
    - {verdict: fail, rows: [[<now-25h>]]}
    - {verdict: fail, rows: [[null]]}
    - {verdict: fail, rows: []}

- kind: dbt_utils.recency
  rule: {dbt_utils.recency: {field: a, datepart: day, interval: 2}}
  columns: a date
  runs:
    - {verdict: pass, rows: [[<today-0d>]]}
    - {verdict: fail, rows: [[<today-2d>]]}

- kind: dbt_utils.recency
  rule: {dbt_utils.recency: {field: a, datepart: day, interval: 2, ignore_time_component: true}}
  columns: a date
  runs:
    - {verdict: pass, rows: [[<today-1d>]]}
    - {verdict: fail, rows: [[<today-3d>]]}
    - {verdict: fail, rows: [[null]]}

- kind: dbt_utils.recency
  rule: {dbt_utils.recency: {field: a, datepart: month, interval: 1, group_by_columns: [b]}}
  columns: a timestamp_ntz, b int
  runs:
    - {verdict: pass, rows: [[<now-27d>, 1]]}
    - {verdict: fail, rows: [[<now-1d>, 1], [<now-32d>, 2]]}
    - {verdict: fail, rows: [[null, 1]]}
    - {verdict: pass, rows: []}

- kind: dbt_utils.unique_combination_of_columns
  rule: {dbt_utils.unique_combination_of_columns: {combination_of_columns: [a, b]}}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, 1], [1, 2], [1, null]]}
    - {verdict: fail, rows: [[1, 1], [1, 1]]}
    - {verdict: fail, rows: [[1, null], [1, null]]}
    - {verdict: pass, rows: []}

- kind: dbt_utils.unique_combination_of_columns
  rule: {dbt_utils.unique_combination_of_columns: {combination_of_columns: [a, b], quote_columns: true, error_if: "> 1"}}
  columns: a int, b int
  runs:
    - {verdict: warn, rows: [[1, 1], [1, 1], [1, 1]]}
    - {verdict: fail, rows: [[1, 1], [1, 1], [null, null], [null, null]]}

- kind: dbt_utils.unique_combination_of_columns
  rule: {dbt_utils.unique_combination_of_columns: {combination_of_columns: [abs(a), b]}}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, 1], [-1, 2]]}
    - {verdict: fail, rows: [[1, null], [-1, null]]}

- kind: dbt_utils.relationships_where
  column: a
  rule: {dbt_utils.relationships_where: {to: "ref('u')", field: b, from_condition: a < 9, to_condition: b > 1}}
  columns: a int
  others: {u: {columns: 'b int', rows: [[1], [2], [2], [null]]}}
  runs:
    - {verdict: pass, rows: [[2], [9], [null]]}
    - {verdict: fail, rows: [[1]]}

- kind: dbt_utils.relationships_where
  column: a
  rule: {dbt_utils.relationships_where: {to: "ref('u')", field: b}}
  columns: a int
  others: {u: {columns: 'b int', rows: [[1], [2], [2], [null]]}}
  runs:
    - {verdict: pass, rows: [[1]]}
    - {verdict: fail, rows: [[9]]}

- kind: dbt_utils.equal_rowcount
  rule: {dbt_utils.equal_rowcount: {compare_model: "ref('u')"}}
  columns: a int
  others: {u: {columns: 'b int', rows: [[1], [null]]}}
  runs:
    - {verdict: pass, rows: [[5], [null]]}
    - {verdict: fail, rows: [[5]]}
    - {verdict: fail, rows: [[5], [5], [5]]}
    - {verdict: pass, rows: []}

- kind: dbt_utils.equal_rowcount
  rule: {dbt_utils.equal_rowcount: {compare_model: "ref('u')", error_if: "> 1"}}
  columns: a int
  others: {u: {columns: 'b int', rows: [[1], [null]]}}
  runs:
    - {verdict: warn, rows: [[1], [1], [1]]}
    - {verdict: fail, rows: [[1], [1], [1], [1]]}

- kind: dbt_utils.equal_rowcount
  rule: {dbt_utils.equal_rowcount: {compare_model: "ref('u')", group_by_columns: [b]}}
  columns: b int
  others: {u: {columns: 'b int', rows: [[1], [2], [2], [null]]}}
  runs:
    - {verdict: pass, rows: [[1], [7], [null], [null]]}
    - {verdict: fail, rows: [[2]]}

- kind: dbt_utils.fewer_rows_than
  rule: {dbt_utils.fewer_rows_than: {compare_model: "ref('u')"}}
  columns: a int
  others: {u: {columns: 'b int', rows: [[1], [null]]}}
  runs:
    - {verdict: pass, rows: [[null]]}
    - {verdict: fail, rows: [[1], [2]]}
    - {verdict: fail, rows: [[1], [2], [3]]}
    - {verdict: pass, rows: []}

- kind: dbt_utils.fewer_rows_than
  rule: {dbt_utils.fewer_rows_than: {compare_model: "ref('u')"}}
  columns: a int
  others: {u: {columns: 'b int', rows: []}}
  runs:
    - {verdict: pass, rows: [[1]]}

- kind: dbt_utils.fewer_rows_than
  rule: {dbt_utils.fewer_rows_than: {compare_model: "ref('u')", group_by_columns: [b], error_if: "> 1"}}
  columns: b int
  others: {u: {columns: 'b int', rows: [[1], [2], [2], [null]]}}
  runs:
    - {verdict: pass, rows: [[2], [7]]}
    - {verdict: warn, rows: [[1]]}
    - {verdict: fail, rows: [[1], [2], [2]]}

- kind: dbt_utils.cardinality_equality
  column: a
  rule: {dbt_utils.cardinality_equality: {to: "ref('u')", field: b}}
  columns: a int
  others: {u: {columns: 'b int', rows: [[1], [2], [2], [null]]}}
  runs:
    - {verdict: pass, rows: [[2], [1], [2], [null]]}
    - {verdict: fail, rows: [[1], [2], [null]]}
    - {verdict: fail, rows: [[1], [2], [2]]}
    - {verdict: fail, rows: []}

- kind: dbt_utils.equality
  rule: {dbt_utils.equality: {compare_model: "ref('u')"}}
  columns: a int, b int
  others: {u: {columns: 'b int, a int', rows: [[2, 1], [null, 3]]}}
  runs:
    - {verdict: pass, rows: [[1, 2], [1, 2], [3, null]]}
    - {verdict: fail, rows: [[2, 1], [null, 3]]}
    - {verdict: fail, rows: [[1, 2]]}
    - {verdict: fail, rows: []}

- kind: dbt_utils.equality
  rule: {dbt_utils.equality: {compare_model: "ref('u')", compare_columns: [a]}}
  columns: a int, b int
  others: {u: {columns: 'b int, a int', rows: [[2, 1], [null, 3]]}}
  runs:
    - {verdict: pass, rows: [[1, 9], [3, 9]]}
    - {verdict: fail, rows: [[1, 2], [3, null], [4, 4]]}

- kind: dbt_utils.expression_is_true
  rule:
    dbt_utils.expression_is_true: {expression: t.a < t.b}
  columns: a int, b int
  runs:
    - {verdict: pass, rows: [[1, 2], [null, 1]]}
    - {verdict: fail, rows: [[2, 2]]}
