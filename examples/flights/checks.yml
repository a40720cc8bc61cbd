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
  - check: unique-rows-check
    check-id: no-repeats
    subset-columns: [carrier, flight, time_hour]
  - check: is-contained-in-check
    check-id: from-nyc
    allowed-values: {origin: [EWR, JFK, LGA]}
  - check: foreign-key-check
    check-id: airline-known
    column: carrier
    reference-dataset: airlines
    reference-column: carrier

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
  - check: foreign-key-check
    check-id: dest-known
    column: dest
    reference-dataset: airports
    reference-column: faa
    severity: warning
  - check: foreign-key-check
    check-id: plane-known
    column: tailnum
    reference-dataset: planes
    reference-column: tailnum
    nulls: pass
    severity: warning
