_ELEMENTS = {"ints": "int", "doubles": "double", "strings": "string", "structs": "struct"}
_MAPS_WITH_BAD_KEYS = ["map({string}, {int}, {string}, {int})", "map('a', {int}, 'a', NULL)"]

# Where a key is looked up at once, Spark's optimizer never builds the map, and so does not raise on a bad key.
DEPARTURES = {"map": _MAPS_WITH_BAD_KEYS}

FORMS = {
    "boolean": [
        "map_contains_key({map}, {string})",
        "array_contains({ints}, {number})",
        "array_contains(array('a', 'é', {NULL|''}), {string})",
        "({struct} {=|!=|<=>} {struct})",
        "({ints} {=|!=} {doubles})",
        "({ints} {IN|NOT IN} (array(1), array(), array(1, NULL), {ints}))",
        "(({int_1}, {string_1}) {IN|NOT IN} ((1, 'a'), (0, ''), (2, 'abc')))",
        "{exists|forall}({ints}, x -> x > {int})",
        "{exists|forall}({array}, x -> {true|false|boolean_1|x IS NULL})",
        "{exists|forall}({structs}, x -> x.n = 1 OR x.s = {string})",
        "{exists|forall}(array(1, 2, NULL), x -> x = {int})",
        "{exists|forall}({ints}, int_1 -> INT_1 + 1 > int_2)",
        "{exists|forall}({ints}, x -> {exists|forall}({ints}, y -> x < y))",
        "{exists|forall}({ints}, x -> exists({strings}, x -> x = {string}))",
        "exists({structs}, x -> forall(array(x.n, 2), y -> exists({ints}, z -> z + y > x.n + {int})))",
        "forall({ints}, x -> x % {2|int_1} = 0 OR pmod({int}, 3) = x)",
        "exists({strings}, x -> {CAST(x AS DATE) > date_1|CAST(x AS INT) = CAST(string_1 AS INT)|x RLIKE '^[a-z]$'})",
        "exists({ints}, x -> exists({strings}, y -> CAST(y AS DOUBLE) % x < double_1 % 2))",
        "forall({strings}, x -> array_contains({strings}, x))",
    ],
    "int": [
        "{size|cardinality|array_size}({array})",
        "{size|cardinality}({map})",
        "{map}[{string}]",
        "{element_at|try_element_at}({map}, {string})",
        "map('a', 1, 'é', 2)[{string}]",
        "element_at(map(1L, {int}, 2L, 0), {integer})",
        "{map}.{a|b|abc}",
        "{struct}{.n|.N|['n']}",
        "{aggregate|reduce}({ints}, {int}, (total, x) -> total + x)",
        "aggregate({structs}, 0, (total, x) -> coalesce(x.n, {int}) + total, total -> total * 2)",
    ],
    "bigint": ["aggregate({ints}, {bigint}, (total, x) -> total + x)"],
    "double": ["aggregate({doubles}, {double}, (total, x) -> total + x * 0.1D)"],
    "string": [
        "array_join({strings}, {string})",
        "array_join({strings}, {string}, {'?'|''|NULL})",
        "array_join({ints}, ',')",
        "array_join({array('a', NULL, 'b')|CAST(NULL AS ARRAY<STRING>)|IF(id < 0, strings_1, NULL)}, {string})",
        "{struct}.s",
        "CAST({array} AS STRING)",
        "CAST({struct} AS STRING)",
        "CAST({map} AS STRING)",
    ],
    "ints": [
        "array({int}, {tinyint}, {NULL|1})",
        "coalesce({ints}, array())",
        "map_values({map})",
        "{structs}.n",
        "{CAST|try_cast}({strings} AS ARRAY<INT>)",
        "{CAST|try_cast}({doubles} AS ARRAY<INT>)",
        "transform({array}, x -> {int})",
        "transform({ints}, (x, i) -> x * i + {int})",
        "transform({strings}, (x, i) -> i)",
        "transform({ints}, x -> size(filter({ints}, (y, i) -> y + i > x)))",
        "filter({ints}, (x, i) -> x > i)",
        "flatten(transform({ints}, x -> array(x, {int})))",
    ],
    "doubles": ["array({double}, {number})", "CAST({ints} AS ARRAY<DOUBLE>)", "array_union({ints}, {doubles})"],
    "strings": [
        "array({string}, {string})",
        "map_keys({map})",
        "{structs}.s",
        "CAST({array} AS ARRAY<STRING>)",
        "array_except({strings}, array('a', 'é'))",
    ],
    "struct": [
        "named_struct('n', {int}, 's', {string})",
        "{CAST|try_cast}(struct({bigint}, {int}) AS STRUCT<n: INT, s: STRING>)",
    ],
    "structs": ["array({struct}, {struct})", "transform({ints}, n -> named_struct('n', n, 's', {string}))"],
    "map": [
        "map('a', {int}, 'b', NULL)",
        "{CAST|try_cast}(map('a', {bigint}) AS MAP<STRING, INT>)",
    ],
    "top": [
        *_MAPS_WITH_BAD_KEYS,
        "transform({ints}, x -> transform({array}, y -> struct(x, y)))",
        "transform(array({map}, {map}), m -> filter({strings}, key -> m[key] > 0))",
        "transform({structs}, x -> transform({ints}, y -> x))",
        "struct({int_1}, {struct_1}.s, {map_1}['a'], 1)",
        "{CAST|try_cast}({struct} AS STRUCT<a: STRING, b: INT>)",
        "CAST({map} AS MAP<STRING, TINYINT>)",
    ],
}
for _word, _element in _ELEMENTS.items():
    _array, _item = f"{{{_word}}}", f"{{{_element}}}"
    FORMS["boolean"] += [
        f"array_contains({_array}, {_item})",
        f"arrays_overlap({_array}, {_array})",
        f"({_array} {{=|!=|<=>}} {_array})",
    ]
    FORMS["bigint"].append(f"array_position({_array}, {_item})")
    FORMS[_element] += [f"{_array}[{{int}}]", f"{{get|element_at|try_element_at}}({_array}, {{int}})"]
    FORMS[_word] += [
        f"{{array_distinct|array_compact|reverse}}({_array})",
        f"{{array_intersect|array_except}}({_array}, {_array})",
        f"{{array_union|concat}}({_array}, {_array})",
        f"slice({_array}, {{int}}, {{int}})",
        f"flatten(array({_array}, {_array}))",
        f"filter({_array}, x -> {{x IS NULL|true|boolean_1}} {{OR|AND}} x != {_item})",
    ]
    if _element != "struct":
        FORMS[_element].append(f"{{array_min|array_max}}({_array})")
        FORMS[_word] += [f"{{sort_array|array_sort}}({_array})", f"sort_array({_array}, {{true|false}})"]
for _word in ("boolean", "decimal", "float", "binary", "date", "timestamp", "duration"):
    # Spark refuses to combine arrays of two decimal types.
    _item = "CAST({decimal} AS DECIMAL(9,2))" if _word == "decimal" else f"{{{_word}}}"
    _array = f"array({_item}, {_item}, {_item})"
    FORMS["top"] += [
        f"{{array_min|array_max|sort_array|array_distinct}}({_array})",
        f"{{array_contains|array_position}}({_array}, {_item})",
        f"{{array_intersect|array_except|arrays_overlap}}({_array}, {_array})",
    ]
