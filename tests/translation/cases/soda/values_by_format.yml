# Each named format takes the first row's value, and not the second's.
- kind: valid format
  form: file
  rule: |
    checks for t:
      - invalid_count(decimal_) = 1: {valid format: decimal}
      - invalid_count(positive_decimal_) = 1: {valid format: positive decimal}
      - invalid_count(negative_decimal_) = 1: {valid format: negative decimal}
      - invalid_count(percentage_) = 1: {valid format: percentage}
      - invalid_count(positive_percentage_) = 1: {valid format: positive percentage}
      - invalid_count(negative_percentage_) = 1: {valid format: negative percentage}
      - invalid_count(decimal_point_) = 1: {valid format: decimal point}
      - invalid_count(positive_decimal_point_) = 1: {valid format: positive decimal point}
      - invalid_count(negative_decimal_point_) = 1: {valid format: negative decimal point}
  columns: decimal_ string, positive_decimal_ string, negative_decimal_ string, percentage_ string, positive_percentage_ string, negative_percentage_ string, decimal_point_ string, positive_decimal_point_ string, negative_decimal_point_ string
  runs:
    - {verdict: pass, rows: [['-1,5', '+,5', '0,0', '-1,5 %', '+,5 %', '0,0 %', '-1.5', +.5, '0.0'], [1x5, '-1', '1', 1x5 %, -1 %, 1 %, '1,5', '-1', '1']]}
    - {verdict: fail, rows: [['-1,5', '+,5', '0,0', '-1,5 %', '+,5 %', '0,0 %', '-1.5', +.5, '0.0']]}

- kind: valid format
  form: file
  rule: |
    checks for t:
      - invalid_count(percentage_point_) = 1: {valid format: percentage point}
      - invalid_count(positive_percentage_point_) = 1: {valid format: positive percentage point}
      - invalid_count(negative_percentage_point_) = 1: {valid format: negative percentage point}
      - invalid_count(decimal_comma_) = 1: {valid format: decimal comma}
      - invalid_count(positive_decimal_comma_) = 1: {valid format: positive decimal comma}
      - invalid_count(negative_decimal_comma_) = 1: {valid format: negative decimal comma}
      - invalid_count(percentage_comma_) = 1: {valid format: percentage comma}
      - invalid_count(positive_percentage_comma_) = 1: {valid format: positive percentage comma}
      - invalid_count(negative_percentage_comma_) = 1: {valid format: negative percentage comma}
  columns: percentage_point_ string, positive_percentage_point_ string, negative_percentage_point_ string, decimal_comma_ string, positive_decimal_comma_ string, negative_decimal_comma_ string, percentage_comma_ string, positive_percentage_comma_ string, negative_percentage_comma_ string
  runs:
    - {verdict: pass, rows: [[-1.5 %, +.5 %, 0.0 %, '-1,5', '+,5', '0,0', '-1,5 %', '+,5 %', '0,0 %'], ['1,5 %', -1 %, 1 %, '1.5', '-1', '1', 1.5 %, -1 %, 1 %]]}
    - {verdict: fail, rows: [[-1.5 %, +.5 %, 0.0 %, '-1,5', '+,5', '0,0', '-1,5 %', '+,5 %', '0,0 %']]}

- kind: valid format
  form: file
  rule: |
    checks for t:
      - invalid_count(integer_) = 1: {valid format: integer}
      - invalid_count(positive_integer_) = 1: {valid format: positive integer}
      - invalid_count(negative_integer_) = 1: {valid format: negative integer}
      - invalid_count(money_) = 1: {valid format: money}
      - invalid_count(money_point_) = 1: {valid format: money point}
      - invalid_count(money_comma_) = 1: {valid format: money comma}
  columns: integer_ string, positive_integer_ string, negative_integer_ string, money_ string, money_point_ string, money_comma_ string
  runs:
    - {verdict: pass, rows: [['+1', '0', '00', '1,5 EUR', '1,000.50 usd', '1.000,50 EUR'], ['1.0', '-1', '1', $1, '1.000,50 usd', '1,000.50 EUR']]}
    - {verdict: fail, rows: [['+1', '0', '00', '1,5 EUR', '1,000.50 usd', '1.000,50 EUR']]}

- kind: valid format
  form: file
  rule: |
    checks for t:
      - invalid_count(date_eu_) = 1: {valid format: date eu}
      - invalid_count(date_us_) = 1: {valid format: date us}
      - invalid_count(date_inverse_) = 1: {valid format: date inverse}
      - invalid_count(date_iso_8601_) = 1: {valid format: date iso 8601}
      - invalid_count(time_24h_) = 1: {valid format: time 24h}
      - invalid_count(time_24h_nosec_) = 1: {valid format: time 24h nosec}
      - invalid_count(time_12h_) = 1: {valid format: time 12h}
      - invalid_count(time_12h_nosec_) = 1: {valid format: time 12h nosec}
      - invalid_count(timestamp_24h_) = 1: {valid format: timestamp 24h}
      - invalid_count(timestamp_12h_) = 1: {valid format: timestamp 12h}
  columns: date_eu_ string, date_us_ string, date_inverse_ string, date_iso_8601_ string, time_24h_ string, time_24h_nosec_ string, time_12h_ string, time_12h_nosec_ string, timestamp_24h_ string, timestamp_12h_ string
  runs:
    - {verdict: pass, rows: [[31.2.24, 1/13/2024, 2024-1-31, '2024-01-31T10:00:00Z', '23:59', '0:5', '12:00:01', '12:00', '23:59:59.5', '11:59:59'], [1/13/2024, 13/1/2024, 31-1-2024, 2024-1-31, '24:00', '10:00:00', '13:00', '1:00 pm', '23:59', '13:00:00']]}
    - {verdict: fail, rows: [[31.2.24, 1/13/2024, 2024-1-31, '2024-01-31T10:00:00Z', '23:59', '0:5', '12:00:01', '12:00', '23:59:59.5', '11:59:59']]}

- kind: valid format
  form: file
  rule: |
    checks for t:
      - invalid_count(uuid_) = 1: {valid format: uuid}
      - invalid_count(ip_address_) = 1: {valid format: ip address}
      - invalid_count(ipv4_address_) = 1: {valid format: ipv4 address}
      - invalid_count(ipv6_address_) = 1: {valid format: ipv6 address}
      - invalid_count(email_) = 1: {valid format: email}
      - invalid_count(phone_number_) = 1: {valid format: phone number}
      - invalid_count(credit_card_number_) = 1: {valid format: credit card number}
  columns: uuid_ string, ip_address_ string, ipv4_address_ string, ipv6_address_ string, email_ string, phone_number_ string, credit_card_number_ string
  runs:
    - {verdict: pass, rows: [[123e4567-e89b-12d3-a456-42661417400F, 999.1.1.1, 10.0.0.1, 'fe80::1', é+1@b.info, +1 (555) 123-4567, no 1234-5678-9012-3456], [123e4567, 1.1.1, '::1', '1::2::3', a@b.museum, '5551234567', '1234567890123']]}
    - {verdict: fail, rows: [[123e4567-e89b-12d3-a456-42661417400F, 999.1.1.1, 10.0.0.1, 'fe80::1', é+1@b.info, +1 (555) 123-4567, no 1234-5678-9012-3456]]}
