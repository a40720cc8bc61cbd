"""The JVM behind the command line's local session. Its output is hidden, and it ends with this process."""

from __future__ import annotations

import atexit
import logging
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from sparkdq.exceptions import RuntimeCheckConfigurationError

_SECONDS_TO_CLEAN_UP = 5


@contextmanager
def java_gateway(conf: Any) -> Iterator[Any]:
    """What Java prints is held back, and shown only if the JVM ends by itself."""
    from pyspark.java_gateway import launch_gateway

    # py4j logs an interrupt with its traceback, and to the root logger.
    logging.getLogger().addHandler(logging.NullHandler())
    launch: Any = launch_gateway
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        process = None
        try:
            gateway = launch(conf, {"stdout": log, "stderr": log})
            process = gateway.proc
            atexit.register(_end, process)
            yield gateway
        except BaseException as error:
            process = process or _launched(error)
            if isinstance(error, Exception) and process and process.poll() is not None:
                log.seek(0)
                sys.stderr.write(log.read())
                raise RuntimeCheckConfigurationError(f"Spark's JVM ended with status {process.returncode}.") from None
            raise
        finally:
            _end(process)


def _launched(error: BaseException) -> Any:
    """The JVM's process, found in the traceback if the launch was interrupted before pyspark returned it."""
    values = (value for frame, _ in traceback.walk_tb(error.__traceback__) for value in frame.f_locals.values())
    return next((value for value in values if isinstance(value, subprocess.Popen)), None)


def _end(process: subprocess.Popen[bytes] | None) -> None:
    """At SIGTERM, Spark cancels its jobs and removes its temporary folders."""
    if process:
        process.terminate()
        with suppress(subprocess.TimeoutExpired):
            process.wait(_SECONDS_TO_CLEAN_UP)
        process.kill()
        process.wait()
