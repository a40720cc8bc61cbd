_FAMILIES = ("{tinyint}", "{int}", "{bigint}", "{decimal}", "{wide}", "{float}", "{double}")
_PLACES = "{0|1|2|2|3|6|17|20|-1|-2|-9}"
# Decimals of other shapes, with all 38 digits in use.
_SHAPES = [
    "CAST({wide_1} / 7 AS decimal(38,{18|10|6}))",
    "CAST({wide_2} % 1 / 3 AS decimal(38,{38|37|30}))",
    "(CAST({bigint_1} AS decimal(19,0)) * CAST({bigint_2} AS decimal(19,0)))",
    "({wide_2} * {decimal_1})",
]

FORMS = {
    "tinyint": ["({tinyint} {+|-|*|%|&|^} {tinyint})", "pmod({tinyint}, {tinyint})", "round({tinyint}, -1)"],
    "int": [
        "({int} {+|-|*|%} {int})",
        "({int} {+|-} {1|-1|2147483647})",
        "{try_add|try_subtract|try_multiply|try_mod|mod|pmod}({int}, {int})",
        "{abs|negative|positive}({int})",
        "({int} {&|^} {tinyint})",
        "({int} | (~ {int}))",
        f"{{round|bround}}({{int}}, {_PLACES})",
        "{shiftleft|shiftright|shiftrightunsigned}({int}, {int})",
        "({tinyint} {<<|>>|>>>} {int})",
    ],
    "bigint": [
        "({bigint} {+|-|*|%|&|^} {integer})",
        "pmod({bigint}, {integer})",
        "({exact} div {exact})",
        "(- {bigint})",
        "{floor|ceil|ceiling}({double})",
        "{floor|ceil}({float_1|string_1|int_1|bigint_1})",
        f"{{round|bround}}({{bigint}}, {_PLACES})",
        "{shiftleft|shiftright|shiftrightunsigned}({bigint}, {int})",
    ],
    "decimal": ["{abs|negative}({decimal})", "CAST({decimal} {+|-|*|/|%} {exact} AS decimal(9,2))"],
    "wide": ["{abs|negative}({wide})", "CAST({wide} {+|-|*|/|%} {exact} AS decimal(38,18))"],
    "float": ["({float} {+|-|*|%} {float})", "pmod({float}, {float})", f"{{round|bround}}({{float}}, {_PLACES})"],
    "double": [
        "({double} {+|-|*|/|%} {number})",
        "({double} {/|%} {1|0.01|10|3D})",
        "({integer} / {integer})",
        "({string} {+|*|/|%} {double})",
        "{pmod|try_divide|try_mod}({number}, {double})",
        f"round({{double}}, {_PLACES})",
        f"bround({{double}}, {_PLACES})",
        f"{{round|bround}}({{double_1}} / 7, {_PLACES})",
        "{round|bround|abs|negative}({double_1|string_1})",
        "{sign|signum|sqrt|radians|degrees}({number})",
        "(pi() * {number})",
    ],
    "aggregate": [
        "round(max({double}) / 10, 2)",
        "max(round({double}, 1) % 0.3)",
        "(max({wide}) {+|*|/|%} min({wide}))",
        "max({wide} {+|*|/|%} {wide})",
        "(count({date|timestamp|double}({string})) + round(2.5D) % 2)",
        "string(max({timestamp}))",
    ],
    "top": [
        *(f"({{exact}} {op} {side})" for op in "+-*/%" for side in ("{decimal}", "{wide}")),
        *(f"({side} {op} {{exact}})" for op in "+-*/%" for side in ("{decimal}", "{wide}")),
        *(f"({one} {{+|-|*|/}} {two})" for one in _SHAPES for two in [*_SHAPES, "{exact}"]),
        *(f"{{round|bround|floor|ceil}}({value}, {_PLACES})" for value in _FAMILIES),
        "{round|bround|floor|ceil}({decimal_1|wide_1})",
        "{pmod|try_add|try_multiply|try_divide}({exact}, {exact})",
        "pmod({decimal}, {exact})",
        "({number} {+|*|/|%} NULL)",
        "log10(double(concat('1e', {tinyint_1})))",
        "({string} {+|*|%|div} {integer})",
    ],
}

ROUGH = {
    "double": [
        *(f"{name}({{number}})" for name in ("cbrt", "exp", "ln", "log", "log10", "log2")),
        *(f"{name}({{number}})" for name in ("sin", "cos", "tan", "asin", "acos", "atan")),
        *(f"{name}({{double}}, {{double}})" for name in ("pow", "log", "atan2")),
        "power({number}, {2|0.5|-1|3})",
    ]
}
