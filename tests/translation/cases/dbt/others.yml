- kind: singular test
  form: singular
  rule: "select * from {{ ref('t') }} where a < 0"
  columns: a int
  runs:
    - {verdict: pass, rows: [[0], [null]]}
    - {verdict: fail, rows: [[-1]]}
    - {verdict: pass, rows: []}

- kind: singular test
  form: singular
  rule: "{{ config(severity='warn', warn_if='>1') }} {# a note #} select t.a from {{ ref('t') }} where t.a < 0"
  columns: a int
  runs:
    - {verdict: pass, rows: [[-1]]}
    - {verdict: warn, rows: [[-1], [-1]]}

- kind: singular test
  form: singular
  rule: "{% set least = 2 %} with u as (select * from {{ ref('t') }} join {{ ref('u') }} on a = b) select * from u where a < {{ least }}"
  columns: a int
  others: {u: {columns: 'b int', rows: [[1], [2], [2], [null]]}}
  runs:
    - {verdict: pass, rows: [[2], [0], [null]]}
    - {verdict: fail, rows: [[1]]}

- kind: singular test
  form: singular
  rule: "with data as (select * from {{ ref('t') }}) select * from data where a < 0"
  columns: a int
  runs:
    - {verdict: pass, rows: [[0]]}
    - {verdict: fail, rows: [[-1]]}

- kind: source freshness
  form: source
  rule: {loaded_at_field: a, freshness: {warn_after: {count: 2, period: hour}, error_after: {count: 1, period: day}}}
  columns: a timestamp_ntz
  runs:
    - {verdict: pass, rows: [[<now-1h>], [<now-9d>], [null]]}
    - {verdict: warn, rows: [[<now-3h>]]}
    - {verdict: fail, rows: [[<now-25h>]]}
    - {verdict: fail, rows: [[null]]}
    - {verdict: fail, rows: []}

- kind: source freshness
  form: source
  rule: {config: {loaded_at_field: a, freshness: {warn_after: {count: 90, period: minute}, filter: b = 1}}}
  columns: a timestamp_ntz, b int
  runs:
    - {verdict: pass, rows: [[<now-1h>, 1]]}
    - {verdict: warn, rows: [[<now-1h>, 2], [<now-2h>, 1]]}
    - {verdict: warn, rows: [[<now-1h>, 2]]}

- kind: source freshness
  form: source
  rule: {loaded_at_field: "cast(a as timestamp)", freshness: {warn_after: {count: 2, period: hour}, error_after: {count: 1, period: day}}}
  columns: a string
  runs:
    - {verdict: pass, rows: [['<now-1h>']]}
    - {verdict: warn, rows: [['<now-3h>']]}
    - {verdict: fail, rows: [['<now-2d>']]}
    - {verdict: fail, rows: [[null]]}

- kind: singular test
  form: singular
  rule: >-
    {% set least = var('least', 2) %} select * from {{ ref('t') }} where
    {% if least == '2' or least not in [1, 2] %} a < 0
    {% elif least >= 2 and not var('lax', false) %} a < {{ least if least != 3 else 9 }}
    {% else %} a > 0 {% endif %}
  columns: a int
  runs:
    - {verdict: pass, rows: [[2], [null]]}
    - {verdict: fail, rows: [[1]]}

- kind: singular test
  form: singular
  rule: >-
    {% if var('lax', false) %} {{ config(enabled=false) }} {% else %} {{ config(severity='warn') }} {% endif %}
    select * from {{ ref('t') }} where a < 0
  columns: a int
  runs:
    - {verdict: pass, rows: [[0]]}
    - {verdict: warn, rows: [[-1]]}
