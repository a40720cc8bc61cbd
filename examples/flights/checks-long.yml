name: flights
key: [carrier, flight]
references:
  airlines: airlines.csv
  airports: airports.csv
  planes: planes.csv

checks:
  # These must hold. One failure closes the gate.
  - check: row-count-min-check
    check-id: enough-rows
    min-count: 3000
  - check: unique-check
    check-id: no-repeats
    columns: [carrier, flight, time_hour]
  - check: is-contained-in-check
    check-id: from-nyc
    allowed-values: {origin: [EWR, JFK, LGA]}
  - check: reference-check
    check-id: airline-known
    columns: [carrier]
    reference-dataset: airlines
    nulls: fail

  # A few of these are expected. Their rows fail, but the gate stays open up to the tolerance.
  - check: null-check
    check-id: tail-present
    columns: [tailnum]
    tolerance: "1%"
  - check: null-check
    check-id: arrived
    columns: [arr_time]
    where: dep_time is not null
    tolerance: "0.5%"
  - check: numeric-max-check
    check-id: delay
    columns: [dep_delay]
    max-value: 360
    inclusive: true
    tolerance: 10

  # Warnings mark rows, and fail neither them nor the gate.
  - check: regex-match-check
    check-id: tail-format
    description: A US registration is N, up to five digits and up to two letters.
    column: tailnum
    pattern: '^N[1-9]\d{0,4}[A-Z]{0,2}$'
    severity: warning
  - check: column-less-than-check
    check-id: lost-time
    description: A flight loses less than an hour after it leaves the gate.
    column: arr_delay
    limit: dep_delay + 60
    nulls: pass
    severity: warning
  - check: reference-check
    check-id: dest-known
    columns: [dest]
    reference-dataset: airports
    reference-columns: [faa]
    severity: warning
  - check: reference-check
    check-id: plane-known
    columns: [tailnum]
    reference-dataset: planes
    severity: warning
  - check: completeness-ratio-check
    check-id: departed
    column: dep_time
    min-ratio: 0.95
    group-by: month
    severity: warning
