CREATE TABLE clean (id bigint, total bigint);
INSERT INTO clean VALUES (1, 9), (2, 5);
CREATE TABLE _sparkdq_loads (table_name text, load_id text, row_count bigint, record text, mark text, PRIMARY KEY (table_name, load_id));
INSERT INTO _sparkdq_loads VALUES ('clean', '1c055a3b24ad54c4f2cbb40c502ffc4f', 2,
'{"format_version": 1, "id": "1c055a3b24ad54c4f2cbb40c502ffc4f", "suite": "1c055a3b24ad54c4f2cbb40c502ffc4f", "parts": []}',
'[["id", "total"], "7839124255358404832"]');
