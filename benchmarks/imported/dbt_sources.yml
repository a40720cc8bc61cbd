version: 2
sources:
  - name: tpch
    schema: main
    tables:
      - name: lineitem
        columns:
          - {name: l_orderkey, data_tests: [not_null]}
          - {name: l_partkey, data_tests: [not_null]}
          - {name: l_suppkey, data_tests: [not_null]}
          - {name: l_linenumber, data_tests: [not_null]}
          - {name: l_quantity, data_tests: [not_null]}
          - {name: l_extendedprice, data_tests: [not_null]}
          - {name: l_discount, data_tests: [not_null]}
          - {name: l_tax, data_tests: [not_null]}
          - {name: l_shipdate, data_tests: [not_null]}
          - {name: l_commitdate, data_tests: [not_null]}
          - {name: l_receiptdate, data_tests: [not_null]}
          - name: l_returnflag
            data_tests: [not_null, {accepted_values: {arguments: {values: [A, N, R]}}}]
          - name: l_linestatus
            data_tests: [not_null, {accepted_values: {arguments: {values: [F, O]}}}]
          - name: l_shipmode
            data_tests: [not_null, {accepted_values: {arguments: {values: [AIR, FOB, MAIL, RAIL, REG AIR, SHIP]}}}]
          - name: l_shipinstruct
            data_tests:
              - not_null
              - accepted_values:
                  arguments: {values: [COLLECT COD, DELIVER IN PERSON, NONE]}
                  config: {where: l_quantity > 49}
          - {name: l_comment, data_tests: [not_null]}
