_UNIT = "{MICROSECOND|MILLISECOND|SECOND|MINUTE|HOUR|DAY|WEEK|MONTH|QUARTER|YEAR}"
_MONTHS = "INTERVAL {1 MONTH|-13 MONTHS|1 YEAR|'2-6' YEAR TO MONTH}"
_DAYS = "INTERVAL {1 DAY|303 DAYS|-2 WEEKS}"
_COUNT = "{tinyint}"
_ZONE = "'{UTC|America/New_York|Europe/Berlin|Australia/Lord_Howe|+05:30|GMT-8}'"
_READ = (
    "{'yyyy-MM-dd'|'yyyy-M-d'|'dd/MM/yyyy'|'d/M/yy'|'MMM d, yyyy'|'yyyy'|'yyyy-MM-dd HH:mm:ss'|'HH'|'yyyyMMdd'"
    "|\"yyyy-MM-dd'T'HH:mm:ssX\"|\"yyyy-MM-dd'T'HH:mmXXX\"|\"yyyy-MM-dd'T'HH:mm:ss.SSSSSSSXXX\"}"
)
_BOTH_WAYS = [
    *("yyyyMMddHHmmss", "d MMMM yy h:m:s a", "dd-MMM-yyyy hh:mm", "MM/dd HH:mm:ss.SSS", "H:mm"),
    *("yyyy-MM-dd HH:mm:ss.SSSSSS Z", "yyyy-MM-dd HH:mm XX", "yyyy.MM.dd HH X"),
]

FORMS = {
    "int": [
        *(f"{name}({{time}})" for name in ("year", "quarter", "month", "dayofweek", "weekday", "dayofyear")),
        *(f"{name}({{time}})" for name in ("weekofyear", "hour", "minute", "second")),
        "{day|dayofmonth}({time})",
        "{year|hour}({string})",
        "extract({YEAR|YEAROFWEEK|QUARTER|MONTH|WEEK|DAY|DOW|DOW_ISO|DOY|HOUR|MINUTE} FROM {time})",
        "{date_part|datepart}('{yr|mon|d|dayofweek|mins}', {time})",
        "extract(DAY FROM {time} - {time})",
        f"extract(YEAR FROM {_MONTHS} * {{int}})",
        "{datediff|date_diff}({time}, {time})",
        "unix_date({date})",
    ],
    "tinyint": ["extract({HOUR|MINUTE} FROM {duration_1})", f"extract(MONTH FROM {_MONTHS} / {{tinyint}})"],
    "decimal": ["extract(SECOND FROM {time})", "extract(SECOND FROM {duration_1})"],
    "bigint": [
        "{unix_seconds|unix_millis|unix_micros}({timestamp})",
        "{unix_timestamp|to_unix_timestamp}({time})",
        "unix_timestamp({string})",
        f"unix_timestamp({{string}}, {_READ})",
        f"timestampdiff({_UNIT}, {{time}}, {{time}})",
        "timestampdiff({MONTH|HOUR}, {ntz}, {ntz})",
    ],
    "double": ["months_between({time}, {time})", "months_between({time}, {time}, false)"],
    "date": [
        f"{{date_add|dateadd|date_sub}}({{time}}, {_COUNT})",
        f"({{date}} {{+|-}} {_COUNT})",
        "{date_add|date_sub}({time}, {90|-1})",
        f"date_from_unix_date({_COUNT})",
        f"add_months({{time}}, {_COUNT})",
        f"({{date}} {{+|-}} {_MONTHS})",
        f"({{date}} {{+|-}} {_DAYS})",
        "({date} + ({date} - {date}))",
        "last_day({time})",
        *(f"trunc({{time}}, '{unit}')" for unit in ("YEAR", "quarter", "MM", "week")),
        "make_date({2024|2023|1900|0|-7}, {int}, {tinyint_1|29|31})",
        "{to_date|try_to_date}({string})",
        "to_date({time})",
        f"{{to_date|try_to_date}}({{string}}, {_READ})",
        "to_date({date}, 'yyyy-MM-dd')",
        "to_date({timestamp}, 'yyyy-MM-dd')",
    ],
    "timestamp": [
        "({timestamp} {+|-} {duration})",
        f"({{timestamp}} {{+|-}} {_MONTHS})",
        f"({_DAYS} + {{timestamp}})",
        "({date} {+|-} {duration_1})",
        f"timestampadd({_UNIT}, {_COUNT}, {{timestamp}})",
        f"dateadd({_UNIT}, {_COUNT}, {{date}})",
        "date_trunc('{year|quarter|month|week}', {time})",
        *(f"date_trunc('{unit}', {{time}})" for unit in ("DD", "hour", "minute", "{second|millisecond}")),
        "{timestamp_seconds|timestamp_millis|timestamp_micros}({int})",
        "timestamp_seconds({decimal_1})",
        f"from_utc_timestamp({{time}}, {_ZONE})",
        f"to_utc_timestamp({{time}}, {_ZONE})",
        "{to_timestamp|try_to_timestamp}({string})",
        "to_timestamp({time})",
        f"{{to_timestamp|try_to_timestamp}}({{string}}, {_READ})",
        *(f"to_timestamp(date_format({{timestamp_1}}, '{each}'), '{each}')" for each in _BOTH_WAYS),
    ],
    "ntz": [
        "({ntz} {+|-} {duration})",
        f"({{ntz}} {{+|-}} {_MONTHS})",
        f"timestampadd({_UNIT}, {_COUNT}, {{ntz}})",
        "to_timestamp_ntz({string})",
        "to_timestamp_ntz({string}, '{yyyy-MM-dd HH:mm:ss|d/M/yy}')",
    ],
    "duration": [
        "({time} - {time})",
        "({ntz} - {timestamp})",
        "({duration} {+|-} {duration})",
        "({tinyint} * {duration})",
    ],
    # An interval of any length, which as a part could take a time out of range.
    "top": [f"({{duration}} {op} {{{word}}})" for op in "*/" for word in ("integer", "decimal_1", "double")],
    "aggregate": ["hour(max({timestamp}) + INTERVAL 1 DAY)", "max({timestamp}) - min({timestamp} - INTERVAL 1 MONTH)"],
    "string": [
        *(f"date_format({{time}}, '{each}')" for each in (*_BOTH_WAYS, "E EEEE, S% XXX")),
        "from_unixtime({int})",
        "from_unixtime({int}, 'd MMM yyyy')",
    ],
}

# A time more than 100,000 years from 1970 is NULL.
DEPARTURES = {
    "date": [
        "{date_add|date_sub|add_months}({date}, {int})",
        "date_from_unix_date({int})",
        "make_date({int}, {int}, {int})",
    ],
    "timestamp": [
        "{timestamp_seconds|timestamp_millis|timestamp_micros}({bigint})",
        "timestamp_seconds({double})",
        f"timestampadd({_UNIT}, {{integer}}, {{timestamp}})",
        "({timestamp} {+|-} {duration} * {integer})",
    ],
    "ntz": [f"timestampadd({_UNIT}, {{integer}}, {{ntz}})", "({ntz} {+|-} {duration} * {integer})"],
    "string": ["from_unixtime({bigint})"],
}
