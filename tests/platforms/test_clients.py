"""The tour, by real clients in environments of their own, and on a cluster whose executors lack the driver's files."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.platforms import tour
from tests.support import sessions

ROOT = Path(__file__).parents[2]

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the tour hides files by way of /proc")


def assert_the_tour_is_as_embedded(python, address, folder, **variables):
    for name in ("shared", "private", "embedded"):
        (folder / name).mkdir()
    done = subprocess.run(
        [python, tour.__file__, folder / "shared", address],
        cwd=folder / "private",
        env=os.environ | {"PYTHONPATH": str(ROOT / "src")} | variables,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr[-5000:]
    assert json.loads((folder / "shared" / "found.json").read_text()) == tour.tour(None, folder / "embedded")


@pytest.mark.skipif(not sessions.IS_SPARK_4, reason="the pip package of Spark 3.5 has no Connect server")
@pytest.mark.parametrize(
    ("client", "expected"), [("client4", "4.3 False"), ("client40", "4.0 False"), ("client35", "3.5 True")]
)
def test_a_connect_client(spark, tmp_path, client, expected):
    python = ROOT / ".tools" / client / "bin" / "python"
    if not python.exists():
        pytest.skip(f"scripts/test.py builds .tools/{client}")
    identity = "import importlib.util, pyspark; print(pyspark.__version__[:3], bool(importlib.util.find_spec('py4j')))"
    assert subprocess.check_output([python, "-c", identity], text=True).strip() == expected
    assert_the_tour_is_as_embedded(python, sessions.connect_url(spark), tmp_path)


@pytest.mark.spark
def test_a_cluster_with_unpinned_threads(tmp_path):
    import pyspark

    # Workers keep their files in Spark's home.
    home = tmp_path / "home"
    (home / "conf").mkdir(parents=True)
    for name in ("bin", "jars", "python"):
        (home / name).symlink_to(Path(pyspark.__file__).parent / name)
    settings = sessions.SETTINGS | {
        "spark.executor.extraJavaOptions": sessions.SETTINGS["spark.driver.extraJavaOptions"],
        "spark.master.rest.enabled": "false",
    }
    (home / "conf" / "spark-defaults.conf").write_text("".join(f"{key} {value}\n" for key, value in settings.items()))
    assert_the_tour_is_as_embedded(
        sys.executable,
        "local-cluster[1,2,1024]",
        tmp_path,
        SPARK_HOME=str(home),
        SPARK_SCALA_VERSION="2.13" if sessions.IS_SPARK_4 else "2.12",
        SPARK_LOCAL_IP="127.0.0.1",
        SPARK_LOCAL_HOSTNAME="127.0.0.1",
        PYSPARK_PYTHON=sys.executable,
        PYSPARK_PIN_THREAD="false",
    )
