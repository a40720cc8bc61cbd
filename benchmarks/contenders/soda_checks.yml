# The 20 row checks in SodaCL. Where it has no metric, an expression joins the same query, as `failed rows` would not.
checks for lineitem:
  - row_count > 0: {name: rows}
  - missing_count(l_orderkey) = 0: {name: keys-present/l_orderkey, samples limit: 0}
  - missing_count(l_partkey) = 0: {name: keys-present/l_partkey, samples limit: 0}
  - missing_count(l_suppkey) = 0: {name: keys-present/l_suppkey, samples limit: 0}
  - missing_count(l_linenumber) = 0: {name: keys-present/l_linenumber, samples limit: 0}
  - missing_count(l_shipdate) = 0: {name: dates-present/l_shipdate, samples limit: 0}
  - missing_count(l_commitdate) = 0: {name: dates-present/l_commitdate, samples limit: 0}
  - missing_count(l_receiptdate) = 0: {name: dates-present/l_receiptdate, samples limit: 0}
  - invalid_count(l_quantity) = 0: {name: quantity, valid min: 1, valid max: 50, samples limit: 0}
  - invalid_count(l_extendedprice) = 0: {name: price-positive, valid min: 0.01, samples limit: 0}
  - invalid_count(l_extendedprice) = 0: {name: price-cap, valid max: 100000, samples limit: 0}
  - invalid_count(l_discount) = 0: {name: discount, valid min: 0, valid max: 0.1, samples limit: 0}
  - invalid_count(l_tax) = 0: {name: tax, valid max: 0.07, samples limit: 0}
  - invalid_count(l_linenumber) = 0: {name: line-number, valid min: 1, valid max: 7, samples limit: 0}
  - invalid_count(l_returnflag) = 0: {name: return-flag, valid values: ["A", "N", "R"], samples limit: 0}
  - invalid_count(l_linestatus) = 0: {name: line-status, valid values: ["F", "O"], samples limit: 0}
  - invalid_count(l_shipmode) = 0: {name: ship-mode, valid values: [AIR, FOB, MAIL, RAIL, REG AIR, SHIP, TRUCK], samples limit: 0}
  - invalid_count(l_shipinstruct) = 0: {name: instruction, invalid values: [UNKNOWN, TBD], samples limit: 0}
  - invalid_count(l_comment) = 0: {name: comment-length, valid min length: 10, valid max length: 44, samples limit: 0}
  - invalid_count(l_shipinstruct) = 0: {name: instruction-format, valid regex: "^[A-Z ]+$", samples limit: 0}
  - ship_window = 0:
      name: ship-window
      ship_window expression: count(*) FILTER (WHERE l_shipdate < DATE '1992-01-01' OR l_shipdate > DATE '1998-11-15')
  - commit_start = 0:
      name: commit-start
      commit_start expression: count(*) FILTER (WHERE l_commitdate < DATE '1992-01-01')
  - receipt_start = 0:
      name: receipt-start
      receipt_start expression: count(*) FILTER (WHERE l_receiptdate < DATE '1992-01-15')
  - received_after_shipped = 0:
      name: received-after-shipped
      received_after_shipped expression: count(*) FILTER (WHERE (l_receiptdate > l_shipdate) IS NOT TRUE)
  - not_too_late = 0:
      name: not-too-late
      not_too_late expression: count(*) FILTER (WHERE (l_receiptdate <= l_commitdate + 90) IS NOT TRUE)
  - unit_price = 0:
      name: unit-price
      unit_price expression: count(*) FILTER (WHERE (l_extendedprice >= l_quantity * 900) IS NOT TRUE)
