name: flights
key: [carrier, flight]
references: {airlines: airlines.csv, airports: airports.csv, planes: planes.csv}

rows: {min: 3000}
unique: [[carrier, flight, time_hour]]
columns:
  origin: {in: [EWR, JFK, LGA]}
  carrier: [required, {references: airlines.carrier}]
  tailnum:
    - {required: true, tolerance: 1%}
    - {matches: 'N[1-9]\d{0,4}[A-Z]{0,2}', references: planes.tailnum, severity: warning}
  arr_time: {required: true, where: dep_time is not null, tolerance: 0.5%}
  dep_delay: {max: 360, tolerance: 10}
  dest: {references: airports.faa, severity: warning}
checks:
  - {check: sql-check, condition: arr_delay < dep_delay + 60, nulls: pass, severity: warning}
  - {check: completeness-ratio-check, column: dep_time, min-ratio: 0.95, group-by: month, severity: warning}
