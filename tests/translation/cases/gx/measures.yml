- kind: expect_column_min_to_be_between
  rule: {column: a, min_value: 1, max_value: 2}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [9], [null]]}
    - {verdict: pass, rows: [[2]]}
    - {verdict: fail, rows: [[0], [1]]}
    - {verdict: fail, rows: [[3]]}
    - {verdict: fail, rows: [[null]]}
    - {verdict: fail, rows: []}

- kind: expect_column_min_to_be_between
  rule: {column: a, min_value: 1, max_value: 3, strict_min: true, strict_max: true}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[2]]}
    - {verdict: fail, rows: [[1]]}
    - {verdict: fail, rows: [[3]]}

- kind: expect_column_max_to_be_between
  rule: {column: a, min_value: 1, max_value: 2}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[0], [2], [null]]}
    - {verdict: fail, rows: [[3]]}
    - {verdict: fail, rows: [[null]]}
    - {verdict: fail, rows: []}

- kind: expect_column_max_to_be_between
  rule: {column: a, min_value: '2024-01-31T12:00:00'}
  columns: a timestamp_ntz
  runs:
    - {verdict: pass, rows: [['2024-01-31 12:00:00'], [null]]}
    - {verdict: fail, rows: [['2024-01-31 11:00:00']]}

- kind: expect_column_max_to_be_between
  rule: {column: a, max_value: '2024-01-31'}
  only: gx
  columns: a date
  runs:
    - {verdict: pass, rows: [['2024-01-31']]}
    - {verdict: fail, rows: [['2024-02-01']]}

- kind: expect_column_mean_to_be_between
  rule: {column: a, min_value: 1.5, max_value: 2}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [2], [null]]}
    - {verdict: fail, rows: [[1], [1], [2]]}
    - {verdict: fail, rows: [[null]]}
    - {verdict: fail, rows: []}

- kind: expect_column_mean_to_be_between
  rule: {column: a, min_value: null, max_value: null}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1]]}
    - {verdict: fail, rows: [[null]]}

- kind: expect_column_mean_to_be_between
  rule: {column: a, min_value: 0.20000000000000004, max_value: 0.20000000000000004}
  columns: a double
  runs:
    - {verdict: pass, rows: [[0.1], [0.2], [0.3]]}
    - {verdict: fail, rows: [[0.1], [0.2], [0.3000001]]}

- kind: expect_column_median_to_be_between
  rule: {column: a, min_value: 1.5, max_value: 1.5}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [2], [null]]}
    - {verdict: fail, rows: [[1], [2], [3]]}
    - {verdict: fail, rows: [[null]]}

- kind: expect_column_stdev_to_be_between
  rule: {column: a, min_value: 1, max_value: 1}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [2], [3], [null]]}
    - {verdict: fail, rows: [[1], [3]]}
    - {verdict: fail, rows: [[1]]}
    - {verdict: fail, rows: []}

- kind: expect_column_sum_to_be_between
  rule: {column: a, min_value: 0, max_value: 3}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [2], [null]]}
    - {verdict: pass, rows: [[null]]}
    - {verdict: pass, rows: []}
    - {verdict: fail, rows: [[4]]}

- kind: expect_column_unique_value_count_to_be_between
  rule: {column: a, min_value: 1, max_value: 2}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [1], [2], [null]]}
    - {verdict: fail, rows: [[1], [2], [3]]}
    - {verdict: fail, rows: [[null]]}
    - {verdict: fail, rows: []}

- kind: expect_column_proportion_of_unique_values_to_be_between
  rule: {column: a, min_value: 0.5, max_value: 1, strict_max: true}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [1], [null]]}
    - {verdict: fail, rows: [[1], [1], [1]]}
    - {verdict: fail, rows: [[1], [2], [null]]}
    - {verdict: fail, rows: [[null]]}
    - {verdict: fail, rows: []}

- kind: expect_column_proportion_of_unique_values_to_be_between
  rule: {column: a, min_value: 0.3333333333333333, max_value: 0.3333333333333333}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [1], [1]]}
    - {verdict: fail, rows: [[1], [1]]}

- kind: expect_column_proportion_of_non_null_values_to_be_between
  rule: {column: a, min_value: 0.5, max_value: 0.75}
  only: gx
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [null]]}
    - {verdict: fail, rows: [[1]]}
    - {verdict: fail, rows: [[1], [null], [null]]}
    - {verdict: fail, rows: []}

- kind: expect_column_distinct_values_to_be_in_set
  rule: {column: a, value_set: [1, 2]}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [null]]}
    - {verdict: pass, rows: [[null]]}
    - {verdict: pass, rows: []}
    - {verdict: fail, rows: [[1], [3]]}

- kind: expect_column_distinct_values_to_contain_set
  rule: {column: a, value_set: [1, 2]}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [2], [3], [null]]}
    - {verdict: fail, rows: [[1], [null]]}
    - {verdict: fail, rows: []}

- kind: expect_column_distinct_values_to_equal_set
  rule: {column: a, value_set: [p, q]}
  columns: a string
  runs:
    - {verdict: pass, rows: [[p], [q], [q], [null]]}
    - {verdict: fail, rows: [[p]]}
    - {verdict: fail, rows: [[p], [q], [r]]}
    - {verdict: fail, rows: []}

- kind: expect_column_distinct_values_to_equal_set
  rule: {column: a, value_set: []}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[null]]}
    - {verdict: fail, rows: [[1]]}

- kind: expect_column_most_common_value_to_be_in_set
  rule: {column: a, value_set: [1]}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [1], [2], [null], [null], [null]]}
    - {verdict: fail, rows: [[1], [2]]}
    - {verdict: fail, rows: [[1], [2], [2]]}
    - {verdict: fail, rows: [[null]]}

- kind: expect_column_most_common_value_to_be_in_set
  rule: {column: a, value_set: [1, 2]}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [2], [2], [3]]}
    - {verdict: fail, rows: [[1], [2]]}
    - {verdict: fail, rows: [[1], [2], [3], [3]]}

- kind: expect_column_most_common_value_to_be_in_set
  rule: {column: a, value_set: [p, q], ties_okay: true}
  columns: a string
  runs:
    - {verdict: pass, rows: [[p], [r]]}
    - {verdict: pass, rows: [[p], [q]]}
    - {verdict: fail, rows: [[p], [r], [r]]}
    - {verdict: fail, rows: [[null]]}

- kind: expect_column_quantile_values_to_be_between
  rule: {column: a, quantile_ranges: {quantiles: [0.5], value_ranges: [[3, 3]]}}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [2], [3], [4], [null]]}
    - {verdict: pass, rows: [[1], [2], [3], [4], [5], [6]]}
    - {verdict: pass, rows: [[3]]}
    - {verdict: fail, rows: [[1], [2], [3]]}
    - {verdict: fail, rows: [[3], [4], [5]]}
    - {verdict: fail, rows: [[null]]}
    - {verdict: fail, rows: []}

- kind: expect_column_quantile_values_to_be_between
  rule: {column: a, quantile_ranges: {quantiles: [0, 0.25, 0.75, 1], value_ranges: [[1, null], [null, 2], [3, null], [null, 9]]}, allow_relative_error: false}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [2], [3], [4]]}
    - {verdict: fail, rows: [[0], [2], [3], [4]]}
    - {verdict: fail, rows: [[1], [3], [3], [4]]}
    - {verdict: fail, rows: [[1], [2], [2], [4]]}
    - {verdict: fail, rows: [[1], [2], [3], [10]]}

- kind: expect_column_quantile_values_to_be_between
  rule: {column: a, quantile_ranges: {quantiles: [0.5], value_ranges: [[2.5, 2.5]]}, allow_relative_error: linear}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [2], [3], [4]]}
    - {verdict: fail, rows: [[1], [2], [3]]}
    - {verdict: fail, rows: [[null]]}

- kind: expect_column_quantile_values_to_be_between
  rule: {column: a, quantile_ranges: {quantiles: [0.5], value_ranges: [[2, 2]]}, allow_relative_error: lower}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [2], [3], [4]]}
    - {verdict: fail, rows: [[1], [2]]}

- kind: expect_column_quantile_values_to_be_between
  rule: {column: a, quantile_ranges: {quantiles: [0.5], value_ranges: [[2, 2]]}, allow_relative_error: higher}
  columns: a bigint
  runs:
    - {verdict: pass, rows: [[1], [2]]}
    - {verdict: fail, rows: [[1], [2], [3], [4]]}

- kind: expect_column_kl_divergence_to_be_less_than
  rule: {column: a, partition_object: {values: [p, q], weights: [0.5, 0.5]}, threshold: 0.1}
  columns: a string
  runs:
    - {verdict: pass, rows: [[p], [q], [null]]}
    - {verdict: pass, rows: [[p], [p], [q]]}
    - {verdict: fail, rows: [[p], [p], [p], [q]]}
    - {verdict: fail, rows: [[p]]}
    - {verdict: fail, rows: [[p], [q], [p], [q], [r]]}
    - {verdict: fail, rows: [[null]]}

- kind: expect_column_kl_divergence_to_be_less_than
  rule: {column: a, partition_object: {bins: [0, 1, 2], weights: [0.5, 0.5]}, threshold: 0.1}
  columns: a double
  runs:
    - {verdict: pass, rows: [[0], [1], [null]]}
    - {verdict: pass, rows: [[0.5], [2]]}
    - {verdict: fail, rows: [[1], [2]]}
    - {verdict: fail, rows: [[0], [1], [0], [1], [3]]}
    - {verdict: fail, rows: [[0], [1], [0], [1], [-1]]}

- kind: expect_column_kl_divergence_to_be_less_than
  rule: {column: a, partition_object: {bins: [0, 1, 2], weights: [0.4, 0.4], tail_weights: [0, 0.2]}, threshold: 0.2}
  columns: a double
  runs:
    - {verdict: pass, rows: [[0], [1], [3]]}
    - {verdict: pass, rows: [[0], [0], [1], [2], [3]]}
    - {verdict: fail, rows: [[0], [1]]}
    - {verdict: fail, rows: [[0], [1], [3], [-1]]}
