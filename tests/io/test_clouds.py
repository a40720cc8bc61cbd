"""Data, outputs and the history in each cloud's emulator, and files on a web server. moto stands in for Google."""

import datetime as dt
import io
import json
import random
import struct
import tempfile
import uuid
import zlib
from collections import Counter
from urllib.parse import parse_qs, quote

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import write_deltalake
from polars.testing import assert_frame_equal

from sparkdq import validate
from sparkdq.cli import main
from sparkdq.exceptions import DataAccessError
from sparkdq.io import open_source
from sparkdq.io.remote import providers, store
from sparkdq.io.urls import shown
from sparkdq.locations import Location
from tests.support.clouds import ACCOUNT, ACCOUNT_KEY, shared_access_signature

PRESENT = [{"check": "null-check", "check-id": "present", "columns": ["v"]}]


def on(*schemes):
    return pytest.mark.parametrize("cloud", schemes, indirect=True)


def parquet(table=None, options=None, **columns):
    pq.write_table(pa.table(table or columns), content := io.BytesIO(), **options or {})
    return content.getvalue()


def save(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def read(path):
    return open_source(path).frame.collect()


def refusal(path):
    with pytest.raises(DataAccessError) as raised:
        validate(str(path), PRESENT).summary()
    return str(raised.value)


@pytest.fixture
def no_disk(monkeypatch, tmp_path):
    """The temporary folder, in which nothing can be made."""
    (tmp_path / "no folder").touch()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "no folder"))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "no folder"))


@pytest.fixture
def one_retry(monkeypatch):
    for module in (providers, store):
        monkeypatch.setattr(module, "RETRIES", 1)


@pytest.fixture(scope="module")
def wide():
    noise = random.Random(1)
    columns = {
        f"c{n}": pa.Array.from_buffers(pa.int64(), 50_000, [None, pa.py_buffer(noise.randbytes(400_000))])
        for n in range(40)
    }
    return pa.table(columns | {"v": [1, None, 2, 3] * 12_500})


@on("s3", "gs", "az", "http")
def test_one_column_of_a_wide_file_takes_a_tenth_of_its_bytes_and_no_disk(cloud, wide, no_disk):
    content = parquet(wide, {"row_group_size": 10_000, "use_dictionary": ["v"]})
    cloud.put({"wide.parquet": content, "a.csv": b"v\n1\n"})

    report = validate(f"{cloud.url}/wide.parquet", PRESENT)

    assert report.summary().failed_records == 12_500
    assert 0 < sum(cloud.proxy.sent) < len(content) / 10
    with pytest.raises(DataAccessError):  # What does need the disk fails here.
        open_source(f"{cloud.url}/a.csv")


@on("s3")
def test_one_column_of_many_small_files_takes_a_tenth_of_their_bytes(cloud, wide):
    files = {f"t/{n}.parquet": parquet(wide.slice(n * 2000, 2000), {"use_dictionary": ["v"]}) for n in range(10)}
    cloud.put(files)

    assert validate(f"{cloud.url}/t", PRESENT).report().checks[0].samples
    assert 0 < sum(cloud.proxy.sent) < sum(map(len, files.values())) / 10


@on("s3")
@pytest.mark.parametrize(
    ("padding", "cause", "is_checked", "found"),
    [(18, "shop", False, True), (21, "shop", False, False), (21, "shop", True, True), (21, "day", False, True)],
)
def test_a_wide_table_is_searched_by_its_checked_columns_and_partitions(cloud, padding, cause, is_checked, found):
    rows = pl.DataFrame({"day": [n % 7 for n in range(700)], "shop": [n % 5 for n in range(700)]})
    rows = rows.with_columns(v=pl.when(pl.col(cause) != 2).then(1), **{f"c{n}": 0 for n in range(padding)})
    parts = rows.partition_by("day", as_dict=True, include_key=False)
    cloud.put({f"t/day={day}/a.parquet": parquet(each.to_arrow()) for (day,), each in parts.items()})
    checks = [*PRESENT, {"check": "null-check", "check-id": "shop", "columns": ["shop" if is_checked else "v"]}]

    causes = validate(f"{cloud.url}/t", checks).report().checks[0].causes

    assert [each.where for each in causes] == ([f"{cause} = 2"] if found else [])


@on("s3")
def test_one_column_of_a_wide_delta_table_takes_a_tenth_of_its_bytes_and_no_disk(cloud, wide, tmp_path, no_disk):
    write_deltalake(tmp_path / "t", wide)
    cloud.put_folder(tmp_path / "t")

    assert validate(f"{cloud.url}/t", PRESENT).report().summary.failed_records == 12_500
    assert 0 < sum(cloud.proxy.sent) < sum(each.stat().st_size for each in tmp_path.glob("t/*.parquet")) / 10


@on("s3", "gs", "az", "abfss")
def test_parquet_has_the_values_that_it_has_locally(cloud, tmp_path):
    old = {"use_deprecated_int96_timestamps": True}
    zoned = pa.array([0], pa.timestamp("us", "+05:30"))  # Only pyarrow reads it.
    files = {
        "k=007/a.parquet": parquet(v=pa.array([1], pa.int8()), at=[dt.datetime(1500, 1, 1)], options=old),
        "k=a%2Fb é/b #?+.parquet": parquet(V=[2], id=pa.array([uuid.UUID(int=1).bytes], pa.uuid())),
        "k=c/no-extension": parquet(v=[3], zoned=zoned),
        "k=d/1.parquet": parquet(v=[4], m=pa.array([[("a", 1)]], pa.map_(pa.string(), pa.int8()))),
        "k=e/1 %41.parquet": parquet(v=[5]),
        "k=e/2.parquet": parquet(v=[6]),
        "_SUCCESS": b"",
        "_temporary/a.parquet": parquet(v=[7]),
    }
    cloud.put_folder(folder := save(tmp_path / "t", files))

    assert read(folder)["v"].to_list() == [1, 2, 3, 4, 5, 6]
    assert_frame_equal(read(f"{cloud.url}/t"), read(folder))
    assert_frame_equal(read(f"{cloud.url}/t/k=e/*.parquet"), read(folder / "k=e/*.parquet"))


def with_damaged_pages():
    content = bytearray(parquet(v=list(range(1000))))
    content[4:200] = bytes([255]) * 196
    return bytes(content)


@on("s3")
@pytest.mark.parametrize(
    "files",
    [
        {"a.parquet": b""},
        {"a.parquet": parquet(v=[1])[:-9]},
        {"a.parquet": parquet(v=[1]), "b.parquet": with_damaged_pages()},
        {"a.parquet": parquet(v=[1]), "b.parquet": parquet(v=["x"])},
        {"a.parquet": parquet(v=[1]), "b.csv": b"v\n1\n"},
        {"a.parquet": parquet(v=pa.array([[("a", 1), ("a", 2)]], pa.map_(pa.string(), pa.int8())))},
        {"a.parquet": parquet(v=[1]), ".hoodie/hoodie.properties": b"x"},
        {"a.parquet": parquet(v=[1]), "_spark_metadata/0": b'v1\n{"path": "s3a://b/t/gone.parquet"}'},
        {"_SUCCESS": b"x"},
    ],
)
def test_what_is_refused_locally_is_refused_in_the_same_words(cloud, tmp_path, files):
    cloud.put_folder(folder := save(tmp_path / "t", files))
    assert refusal(f"{cloud.url}/t") == refusal(folder).replace(str(tmp_path), cloud.url)


@on("s3")
def test_a_stream_gives_only_the_files_that_it_committed(cloud):
    log = b'v1\n{"path": "s3a://b/t/a.parquet"}'
    cloud.put({"t/a.parquet": parquet(v=[1]), "t/b.parquet": parquet(v=[2]), "t/_spark_metadata/0": log})
    assert read(f"{cloud.url}/t").rows() == [(1,)]


def delete_first_row(table):
    """Commit a deletion vector for one file of the partition `a b%`, as the Delta protocol lays it out."""
    log = (table / "_delta_log" / f"{1:020}.json").read_text().splitlines()
    add = next(
        each["add"] for each in map(json.loads, log) if each.get("add", {}).get("partitionValues") == {"k": "a b%"}
    )
    bitmap = struct.pack("<IQIIIHHIH", 1681511377, 1, 0, 12346, 1, 0, 0, 16, 0)
    stored = struct.pack(">BI", 1, len(bitmap)) + bitmap + struct.pack(">I", zlib.crc32(bitmap))
    (table / f"deletion_vector_{uuid.UUID(int=0)}.bin").write_bytes(stored)
    vector = {"storageType": "u", "pathOrInlineDv": "0" * 20, "offset": 1, "sizeInBytes": len(bitmap), "cardinality": 1}
    features = dict.fromkeys(("readerFeatures", "writerFeatures"), ("deletionVectors",))
    actions = [
        {"protocol": {"minReaderVersion": 3, "minWriterVersion": 7, **features}},
        {"remove": {"path": add["path"], "dataChange": True}},
        {"add": add | {"deletionVector": vector}},
    ]
    (table / "_delta_log" / f"{2:020}.json").write_text("\n".join(map(json.dumps, actions)))


@on("s3", "gs", "az", "abfss")
def test_a_delta_table_gives_its_live_rows_and_its_partitions(cloud, tmp_path):
    table = tmp_path / "my table"
    for values in ([7, 8, 9], [1, 2, 3]):
        rows = pl.DataFrame({"v": values, "k": ["a b%", "a b%", "c"]})
        write_deltalake(table, rows, mode="overwrite", partition_by="k")
    delete_first_row(table)
    cloud.put_folder(table)

    assert sorted(read(f"{cloud.url}/my table").rows()) == sorted(read(table).rows()) == [(2, "a b%"), (3, "c")]
    assert read(f"{cloud.url}/my table/k=c").rows() == [(3, "c")]
    assert refusal(f"{cloud.url}/my table/k=d").endswith("no such partition")


@on("s3", "az", "http")
def test_an_object_that_is_replaced_during_a_run_gives_no_verdict(cloud):
    before, after = parquet(v=[1, 2], w=[1, 1]), parquet(v=[3, 4], w=[1, 1])
    assert len(before) == len(after)
    cloud.put({"t/a.parquet": before})
    result = validate(f"{cloud.url}/t/a.parquet" if "http" in cloud.url else f"{cloud.url}/t", PRESENT)

    def replace_it(request):
        if request.headers["Range"] not in (None, "bytes=0-0"):
            cloud.put({"t/a.parquet": after})

    cloud.proxy.fault = replace_it
    with pytest.raises(DataAccessError, match=r"t/a\.parquet: it changed while it was being checked"):
        result.summary()


@on("s3", "az")
def test_a_file_has_a_new_version_only_when_it_is_replaced(cloud):
    cloud.put({"t/a.parquet": parquet(v=[1]), "t/b.parquet": parquet(v=[2])})
    before = open_source(f"{cloud.url}/t").data_files.versions()
    cloud.put({"t/b.parquet": parquet(v=[3])})
    files = open_source(f"{cloud.url}/t").data_files

    assert [name for name, version in files.versions().items() if version != before[name]] == ["b.parquet"]
    assert files.scan(["b.parquet"]).collect()["v"].to_list() == [3]


@pytest.mark.parametrize(
    ("cloud", "fault"), [("s3", 503), ("gs", 429), ("az", 500), ("http", "drop")], indirect=["cloud"]
)
def test_a_request_that_fails_is_sent_again(cloud, fault, tmp_path):
    cloud.put({"a.parquet": parquet(v=[1, None]), "a.jsonl": b'{"v": 1}\n{"v": null}\n'})
    write_deltalake(tmp_path / "t", pl.DataFrame({"v": [1, None]}))
    cloud.put_folder(tmp_path / "t")
    tries = Counter()

    def fail_the_first(request):
        tries[key := (request.command, request.path, request.headers["Range"])] += 1
        return fault if tries[key] == 1 else None

    cloud.proxy.fault = fail_the_first
    for name in ("a.parquet", "a.jsonl") if "http" in cloud.url else ("a.parquet", "t"):
        assert validate(f"{cloud.url}/{name}", PRESENT).summary().failed_records == 1
    assert min(tries.values()) > 1


@on("s3")
def test_a_listing_that_keeps_failing_does_not_hide_the_table_around_a_file(cloud, one_retry):
    cloud.put({"t/a.parquet": parquet(v=[1]), "t/_delta_log/0.json": b"{}"})
    cloud.proxy.fault = lambda request: 503 if "_delta_log" in request.path else None
    assert refusal(f"{cloud.url}/t/a.parquet").endswith("the S3 request failed (503)")


@on("s3", "gs", "az", "abfss")
def test_outputs_and_the_history_go_to_a_store(cloud):
    cloud.put({"in/1.csv": b"v,w\n1,a\n,b\n", "in/2.parquet": parquet(v=[2, None], w=["c", "d"])})
    outputs = {"passed": f"{cloud.url}/lake.delta", "failed": f"{cloud.url}/quarantine"}
    for name in ("1.csv", "2.parquet", "2.parquet"):
        result = validate(f"{cloud.url}/in/{name}", {"name": "s", "checks": PRESENT}, history=f"{cloud.url}/history")
        result.write(**outputs, append=True)
        result.report()

    assert sorted(read(outputs["passed"])["v"]) == [1, 2]
    sources = read(outputs["failed"]).select("w", "_dq_source").rows()
    assert sorted(sources) == [("b", f"{cloud.url}/in/1.csv"), ("d", f"{cloud.url}/in/2.parquet")]
    assert read(f"{cloud.url}/history")["run_at"].n_unique() == 3
    with pytest.raises(DataAccessError, match="it exists"):
        result.write(f"{cloud.url}/in/1.csv")


@on("gs")
def test_a_delta_table_is_written_at_the_very_key_that_is_given(cloud):
    validate(pl.DataFrame({"v": [1]}), PRESENT).write(f"{cloud.url}/a%20b #1/t.delta")
    assert {key.partition("/")[0] for key in store.locate(cloud.url)[0].keys()} == {"a%20b #1"}  # noqa: SIM118
    assert read(f"{cloud.url}/a%20b #1/t.delta").rows() == [(1,)]


@on("s3")
def test_a_delta_table_whose_commits_cannot_be_listed_gets_no_input_twice(cloud, tmp_path):
    for table in (f"{cloud.url}/#1/t.delta", f"{tmp_path}/#1/t.delta", f"{tmp_path}/why?/t.delta"):
        first, second = (validate(pl.DataFrame({"v": [value]}), PRESENT) for value in (1, 2))
        first.write(table, append=True)
        second.write(table, append=True)
        with pytest.raises(DataAccessError, match="was appended before"):
            first.write(table, append=True)
        assert sorted(read(table)["v"]) == [1, 2]


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as raised:
        main([str(each) for each in arguments])
    return raised.value.code, "".join(capsys.readouterr())


@on("http", "az")
def test_a_signature_appears_nowhere(cloud, tmp_path, monkeypatch, capsys, one_retry):
    token = shared_access_signature()
    signature = parse_qs(token)["sig"][0]
    monkeypatch.delenv("AZURE_STORAGE_ACCOUNT_KEY")
    monkeypatch.setenv("AZURE_STORAGE_SAS_TOKEN", token)
    query = "" if cloud.is_azure else f"?{token}"
    cloud.put({"a.parquet": parquet(v=[1, None]), "a.csv": b"v,w\n,1\n", "bad.parquet": with_damaged_pages()})
    (suite := tmp_path / "suite.yml").write_text(json.dumps({"name": "s", "checks": PRESENT}))
    cloud.proxy.fault = lambda request: None if "sig=" in request.path else 403
    seen = []
    for name, status in {"a.parquet": 1, "a.csv": 1, "bad.parquet": 2, "none.csv": 2}.items():
        (out := tmp_path / name).mkdir()
        options = ["--failed", out / "failed", "--history", out / "history", "--report", out / "report.json"]
        code, text = run(capsys, "check", suite, f"{cloud.url}/{name}{query}", "--verbose", *options)
        assert code == status, text
        seen += [text, *(each.read_text() for each in out.glob("*.json"))]
        seen += [pl.read_parquet(each).write_ndjson() for each in out.glob("*/*.parquet")]
    assert read(tmp_path / "a.parquet/failed")["_dq_source"].to_list() == [f"{cloud.url}/a.parquet"]

    result, frame = validate(url := f"{cloud.url}/a.parquet{query}", PRESENT), open_source(url).frame
    for status in (403, "drop"):
        cloud.proxy.fault = lambda request, status=status: (
            status if request.headers["Range"] not in (None, "bytes=0-0") else None
        )
        with pytest.raises(DataAccessError, match=r"access is denied|does not answer") as ours:
            result.summary()
        with pytest.raises((DataAccessError, OSError)) as lazy:
            frame.collect()
        seen += [str(ours.value), str(lazy.value), frame.explain()]
    assert not [text for text in seen if signature in text or quote(signature, safe="") in text]


@on("az")
def test_a_delta_table_that_is_denied_shows_no_signature(cloud, monkeypatch):
    result = validate(pl.DataFrame({"v": [1]}), PRESENT)
    result.write(f"{cloud.url}/t.delta")
    monkeypatch.delenv("AZURE_STORAGE_ACCOUNT_KEY")
    monkeypatch.setenv("AZURE_STORAGE_SAS_TOKEN", shared_access_signature("rl"))
    with pytest.raises(DataAccessError, match="access is denied") as writing:
        result.write(f"{cloud.url}/t.delta", overwrite=True)
    cloud.proxy.fault = lambda request: 403 if ".json" in request.path.partition("?")[0] else None
    with pytest.raises(DataAccessError, match="access is denied") as appending:
        result.write(f"{cloud.url}/t.delta", append=True)
    reading = refusal(f"{cloud.url}/t.delta")
    assert "access is denied" in reading
    assert "sig=" not in f"{writing.value} {appending.value} {reading}"


@on("az")
def test_azure_takes_a_connection_string_and_checks_its_key(cloud, monkeypatch):
    cloud.put({"a.parquet": parquet(v=[1])})
    endpoint = f"{cloud.proxy.url}/{ACCOUNT}"
    monkeypatch.delenv("AZURE_STORAGE_ACCOUNT_NAME")
    assert "AZURE_STORAGE_ACCOUNT_NAME" in refusal(f"{cloud.url}/a.parquet")
    monkeypatch.setenv("AZURE_STORAGE_ACCOUNT_KEY", "d3Jvbmc=")
    monkeypatch.setenv("AZURE_STORAGE_CONNECTION_STRING", f"AccountName={ACCOUNT};BlobEndpoint={endpoint}")
    assert "access is denied" in refusal(f"{cloud.url}/a.parquet")
    monkeypatch.setenv(
        "AZURE_STORAGE_CONNECTION_STRING", f"AccountName={ACCOUNT};AccountKey={ACCOUNT_KEY};BlobEndpoint={endpoint};"
    )
    assert read(f"{cloud.url}/a.parquet").rows() == [(1,)]
    assert refusal(f"{cloud.url}-not/a.parquet").endswith("no such container")


@on("http")
def test_a_web_server_needs_neither_ranges_nor_etags_nor_head(cloud):
    cloud.put({"a b.parquet": parquet(v=[1]), "download": parquet(v=[2])})
    urls = [f"{cloud.url}/a%20b.parquet", f"{cloud.url}/download?id=1"]
    for fault, hidden in [
        (lambda request: 403 if request.command == "HEAD" else None, ()),
        (lambda request: request.headers.__delitem__("Range"), ()),
        (lambda request: None, ("etag", "last-modified")),
    ]:
        cloud.proxy.fault, cloud.proxy.hidden_headers = fault, hidden
        assert [read(url).item() for url in urls] == [1, 2]


@on("http")
def test_a_file_of_unstated_length_is_read_only_if_its_end_is_marked(cloud):
    def answer_with(text):
        def answer(request):
            request.wfile.write(b"HTTP/1.1 200 OK\r\nConnection: close\r\n" + text)
            return "drop"

        cloud.proxy.fault = answer

    chunks = b"Transfer-Encoding: chunked\r\n\r\n4\r\nv,w\n\r\n4\r\n1,2\n\r\n"
    answer_with(chunks + b"0\r\n\r\n")
    assert read(f"{cloud.url}/a.csv").select("v", "w").rows() == [("1", "2")]
    answer_with(chunks)
    assert "request failed" in refusal(f"{cloud.url}/a.csv")
    answer_with(b"\r\nv,w\n1,2\n")
    assert "does not say where it ends" in refusal(f"{cloud.url}/a.csv")


@pytest.mark.parametrize("place", ["https://cdn.test/pkg@1.2/a.csv", "http://127.0.0.1:80/a.csv"])
@pytest.mark.parametrize("secret", ["#hunter2", "?sig=hunter2#x", ";session=hunter2"])
def test_a_file_on_the_web_is_shown_by_its_host_and_its_path(place, secret):
    assert shown(place + secret) == place


@on("s3")
@pytest.mark.parametrize("url", ["s3://key:hunter2@dq/r.json", "az://dq/r.json?sig=hunter2", "s3://dq/r.json"])
def test_a_report_at_a_url_is_refused_and_makes_no_local_folder(cloud, url, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(save(tmp_path, {"s.yml": json.dumps(PRESENT).encode(), "a.csv": b"v\n1\n"}))
    code, text = run(capsys, "check", "s.yml", "a.csv", "--report", url)
    assert (code, text.strip()) == (2, "cannot write the report to a URL. Give a path on this machine.")
    assert {each.name for each in tmp_path.iterdir()} == {"s.yml", "a.csv"}


@on("s3")
def test_a_key_that_the_client_cannot_name_is_refused_with_the_cause(cloud):
    cloud.put({"in//a.parquet": parquet(v=[1]), "in/b.parquet": parquet(v=[2])})
    assert "a key has an empty part" in refusal(f"{cloud.url}/in")


@on("http")
def test_the_web_is_read_only_and_takes_no_password(cloud):
    with pytest.raises(DataAccessError, match="read only"):
        validate(pl.DataFrame({"v": [1]}), PRESENT).write(f"{cloud.url}/a.parquet")
    message = refusal(f"{cloud.url}/a.csv".replace("://", "://me:hunter2@"))
    assert message == f"{cloud.url}/a.csv: such an address is https://host/file, with no user and no password."
    assert not cloud.proxy.sent


@pytest.mark.parametrize(
    ("other", "overlaps"),
    [
        ("az://lake/t", True),
        ("abfss://lake@shop.blob.core.windows.net/t/a", True),
        ("abfss://lake@other.dfs.core.windows.net/t", False),
        ("az://pond/t", False),
    ],
)
def test_a_container_is_one_place_by_all_its_addresses(other, overlaps):
    assert Location.of("abfss://lake@shop.dfs.core.windows.net/t").overlaps(Location.of(other)) == overlaps
