"""Make a real Connect session refuse what Databricks documents that its serverless compute refuses.

Requests are refused on their way to the server, whichever call made them. Connect itself has no RDDs or SparkContext.
"""

import re
import sys

SETTINGS = {
    "spark.databricks.execution.timeout",
    "spark.sql.ansi.enabled",
    "spark.sql.files.maxPartitionBytes",
    "spark.sql.legacy.timeParserPolicy",
    "spark.sql.session.timeZone",
    "spark.sql.shuffle.partitions",
}
"""All that a user may read or set."""

_CACHING_CALLS = ("persist", "unpersist", "get_storage_level")
_CACHING_PLANS = re.compile(
    r"(?m)^ *(?:(checkpoint_command|cache_table|uncache_table|clear_cache|is_cached|refresh_table|refresh_by_path) \{"
    r'|is_global: true|query: "\s*(?i:CACHE|UNCACHE|CLEAR CACHE|REFRESH|SET)\b)'
)


def restrict(session):
    from pyspark.errors.exceptions.connect import AnalysisException

    def unsupported(what):
        return AnalysisException(f"[NOT_SUPPORTED_WITH_SERVERLESS] {what} is not supported on serverless compute.")

    class Settings(type(session.conf)):
        """pyspark's own code reads settings too, through the client, and Databricks' client is let to."""

        def __getattribute__(self, method):
            call = super().__getattribute__(method)
            if method not in ("get", "set", "unset", "isModifiable"):
                return call

            def checked(key, *arguments, **keywords):
                if key not in SETTINGS and not _is_called_by_pyspark():
                    raise AnalysisException(f"[CONFIG_NOT_AVAILABLE] Configuration {key} is not available.")
                return call(key, *arguments, **keywords)

            return checked

    client = session.client
    analyze, execute = client._analyze, client._execute_and_fetch_as_iterator

    def checked_analyze(method, **keywords):
        if method in _CACHING_CALLS:
            raise unsupported("PERSIST TABLE")
        return analyze(method, **keywords)

    def checked_execute(request, *arguments, **keywords):
        is_command = request.plan.HasField("command") or request.plan.root.HasField("catalog")
        if is_command and (found := _CACHING_PLANS.search(str(request.plan))):
            raise unsupported(found[0])
        return execute(request, *arguments, **keywords)

    client._analyze, client._execute_and_fetch_as_iterator = checked_analyze, checked_execute
    session.__class__ = type(
        "SparkSession",
        (type(session),),
        {"conf": property(lambda self: Settings(self.client)), "__module__": type(session).__module__},
    )


def _is_called_by_pyspark():
    return sys._getframe(2).f_globals["__name__"].startswith("pyspark.")
