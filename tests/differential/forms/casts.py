_NUMBERS = {
    **{word: word for word in ("tinyint", "int", "bigint", "float", "double")},
    "decimal": "decimal(9,2)",
    "wide": "decimal(38,18)",
}
_TIMES = {"date": "date", "timestamp": "timestamp", "ntz": "timestamp_ntz"}

FORMS = {
    **{
        word: [
            f"{{CAST|try_cast}}({{{source}}} AS {type})"
            for source in ("exact", "float", "double", "string", "boolean", "timestamp")
        ]
        for word, type in _NUMBERS.items()
    },
    **{word: [f"CAST({{{source}}} AS {type})" for source in (*_TIMES, "string")] for word, type in _TIMES.items()},
    "boolean": ["boolean({number})", "boolean({string})"],
    "binary": ["binary({string})"],
    "string": [f"string({{{source}}})" for source in ("boolean", "integer", "decimal", "wide", *_TIMES)],
    "top": [
        "{tinyint|smallint|int|bigint|float|double|decimal}({number})",
        "{date|timestamp}({string})",
        "CAST({number} AS decimal({1,0|2,1|18,6|38,0|38,38}))",
        "timestamp({number})",
        "string(timestamp({bigint}))",
        "string({date|timestamp}(string({int} % 9999999)))",
        # Before version 19, Java writes a few computed numbers with more digits than they need.
        "string({double_1})",
        "string({float_1})",
    ],
}
