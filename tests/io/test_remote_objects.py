import gzip
import io
import random
import re
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import polars as pl
import pytest
from botocore.session import Session
from deltalake import write_deltalake

from sparkdq import validate
from sparkdq.exceptions import DataAccessError
from sparkdq.io import open_source
from sparkdq.io.remote import store
from sparkdq.io.remote.store import locate
from tests.support.servers import SECRET_KEY, free_port


def put(s3, objects):
    """By another client than the one under test."""
    client = Session().create_client("s3")
    for key, content in objects.items():
        client.put_object(Bucket=s3.removeprefix("s3://"), Key=key, Body=content)


def parquet(**columns):
    pl.DataFrame(columns).write_parquet(content := io.BytesIO())
    return content.getvalue()


def rows(url, *columns):
    return sorted(open_source(url).frame.select(*columns).collect().rows())


def test_objects_prefixes_and_globs_read_as_local_files_do(s3):
    put(
        s3,
        {
            "t/": b"",
            "t/_SUCCESS": b"",
            "t/empty/": b"",
            "t/shop=007/": b"",
            "t/shop=007/a.parquet": parquet(v=[1]),
            "t/shop=a%2Fb é/b.parquet": parquet(v=[2]),
            "t2/a.parquet": parquet(v=[3]),
            "t2/b.parquet": parquet(v=["x"]),
            "a [1]@x.csv.gz": gzip.compress(b"v;w\n4;x\n"),
        },
    )
    for whole in ("t", "t/", "t/**/*.parquet", "t/shop=*"):
        assert rows(f"{s3}/{whole}", "v", "shop") == [(1, "007"), (2, "a/b é")]
    assert rows(f"{s3}/t?/a.*", "v") == [(3,)]
    assert rows(f"{s3}/a [1]@x.csv.gz", "v", "w") == [("4", "x")]
    assert open_source(f"{s3}/t").description["path"] == f"{s3}/t"
    with pytest.raises(DataAccessError, match=f"Int64 in {s3}/t2/a.parquet"):
        open_source(f"{s3}/t2")


def test_a_delta_table_gives_its_latest_rows(s3):
    for values in ([1], [2, 3]):
        frame = pl.DataFrame({"v": values, "shop": "a b%"})
        write_deltalake(f"{s3}/t", frame, mode="overwrite", partition_by="shop", storage_options=locate(s3)[0].options)
    assert rows(f"{s3}/t", "v", "shop") == [(2, "a b%"), (3, "a b%")]


def test_an_upload_replaces_only_when_told(s3, tmp_path, monkeypatch):
    (bucket, key), file = locate(f"{s3}/a/b c.csv"), tmp_path / "file"
    file.write_text("one")
    bucket.upload(file, key)
    file.write_text("two")
    with pytest.raises(DataAccessError, match="exists already"):
        bucket.upload(file, key)
    with monkeypatch.context() as patch:
        patch.setattr(bucket, "exists", lambda key: False)  # As if another writer came between question and upload.
        with pytest.raises(DataAccessError, match="exists already"):
            bucket.upload(file, key)
    bucket.upload(file, key, overwrite=True)
    bucket.download(key, tmp_path / "copy")
    assert ((tmp_path / "copy").read_text(), bucket.keys("a")) == ("two", [key])


def test_passed_rows_go_to_s3_and_never_over_the_input(s3):
    put(s3, {"a.jsonl": b'{"v": 1}\n{"v": null}\n'})
    result = validate(f"{s3}/a.jsonl", [{"check": "null-check", "check-id": "present", "columns": ["v"]}])
    result.write(f"{s3}/out/passed.parquet")
    assert rows(f"{s3}/out", "v") == [(1,)]
    with pytest.raises(DataAccessError, match="exists"):
        result.write(f"{s3}/out/passed.parquet")
    with pytest.raises(DataAccessError, match="an input"):
        result.write(f"{s3}/a.jsonl", overwrite=True)


def test_a_delta_table_may_be_the_whole_bucket(s3):
    result = validate(pl.DataFrame({"v": [1]}), [{"check": "null-check", "check-id": "present", "columns": ["v"]}])
    result.write(s3, format="delta")
    result.write(s3, format="delta", append=True)
    assert rows(s3, "v") == [(1,), (1,)]
    with pytest.raises(DataAccessError, match="it is a Delta table"):
        result.write(s3, format="parquet", append=True)


def test_a_profile_gives_the_endpoint_and_the_keys(s3, s3_server, tmp_path, monkeypatch):
    put(s3, {"a.csv": b"v\n1\n"})
    (tmp_path / "config").write_text(
        f"[profile p]\nendpoint_url = {s3_server}\naws_access_key_id = own\naws_secret_access_key = {SECRET_KEY}\n"
    )
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
    monkeypatch.setenv("AWS_PROFILE", "p")
    for name in ("AWS_ENDPOINT_URL", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.delenv(name)
    # Known before any request is sent, so that a fault here cannot send one elsewhere.
    assert {"endpoint": s3_server, "access_key_id": "own"}.items() <= locate(s3)[0].options.items()
    assert rows(f"{s3}/a.csv", "v") == [("1",)]


def test_errors_name_the_cause_and_no_secret(s3, monkeypatch):
    def refused(url, message):
        with pytest.raises(DataAccessError, match=message) as raised:
            open_source(url)
        assert SECRET_KEY not in str(raised.value)

    refused(f"{s3}/a.csv", f"^{s3}/a.csv: no such object or prefix$")
    refused(f"{s3}/*.csv", "no object matches it$")
    refused(f"{s3}-not/a.csv", "no such bucket$")
    refused(f"s3://key:{SECRET_KEY}/x@bucket/a.csv", "AWS_SECRET_ACCESS_KEY")
    refused(f"{s3}/a.csv?secret={SECRET_KEY}", "AWS_SECRET_ACCESS_KEY")
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")
    refused(f"{s3}/a.csv", "does not answer")


def test_a_local_spark_needs_no_s3_connector(s3, spark):
    put(s3, {"t/day=1/a.parquet": parquet(v=[1, None])})
    checks = [{"check": "null-check", "check-id": "present", "columns": ["v", "day"]}]
    assert validate(f"{s3}/t", checks, spark=spark).summary().failed_records == 1


def test_a_download_by_etag_refuses_another_version(s3, tmp_path):
    bucket, _ = locate(s3)
    bucket.write("in/a", b"one")
    ((key, (size, etag, _)),) = bucket.listing("in").items()
    bucket.download(key, tmp_path / "a", etag)
    assert (key, size, (tmp_path / "a").read_bytes(), bucket.stat(key)[:2]) == ("in/a", 3, b"one", (3, etag))
    bucket.write(key, b"two")
    with pytest.raises(DataAccessError, match="changed while it was being read"):
        bucket.download(key, tmp_path / "a", etag)


def test_temporary_keys_are_renewed_for_requests_and_for_other_libraries(s3, tmp_path, monkeypatch):
    # Each run of this program gives new keys, which are so near their end that botocore renews them at once.
    (tmp_path / "keys.py").write_text(
        "import datetime as dt, json, time\n"
        "end = dt.datetime.now(dt.UTC) + dt.timedelta(minutes=2)\n"
        "keys = {'AccessKeyId': f'key{time.time_ns()}', 'SecretAccessKey': 's', 'SessionToken': 't'}\n"
        "print(json.dumps({'Version': 1, 'Expiration': end.isoformat(), **keys}))\n"
    )
    (tmp_path / "config").write_text(f"[default]\ncredential_process = {sys.executable} -S {tmp_path / 'keys.py'}\n")
    signed_by = []

    class Recorder(BaseHTTPRequestHandler):
        def do_PUT(self):
            signed_by.append(re.search(r"Credential=(key\d+)/", self.headers["Authorization"])[1])
            self.send_response(200)
            self.send_header("ETag", '"1"')
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Recorder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "config"))
        monkeypatch.delenv("AWS_ACCESS_KEY_ID")
        monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
        bucket, _ = locate(s3)
        for _ in range(2):
            bucket.write("a", b"")
            time.sleep(0.2)
        server.shutdown()
    assert len({*signed_by, bucket.options["access_key_id"], bucket.options["access_key_id"]}) == 4


@pytest.mark.parametrize("size", [1, 50_000 << 20, (50_000 << 20) + 1, 1 << 40, 5 << 40])
def test_any_object_fits_the_parts_that_s3_allows_in_bounded_memory(size):
    part, at_once = store.upload_plan(size)
    assert 5 << 20 <= part <= 5 << 30
    assert part * 10_000 >= size
    assert 0 < part * at_once < 600 << 20


def test_a_large_upload_takes_larger_parts(s3, tmp_path, monkeypatch):
    monkeypatch.setattr(store, "MAX_PARTS", 2)
    bucket, content = locate(s3)[0], random.Random(1).randbytes((12 << 20) + 1)
    (tmp_path / "large").write_bytes(content)
    bucket.upload(tmp_path / "large", "large", overwrite=True)
    assert bucket.stat("large")[1].strip('"').endswith("-2")  # An ETag ends in the number of parts.
    assert bucket.read("large") == content
