"""URLs as they may be shown."""

from __future__ import annotations

import re

# A password may hold any character, unescaped. So the place is what follows the last `@` and precedes the first `?`.
_PLAIN_PLACE = re.compile(r"(\[[\w:.%]+\]|[\w.%,-]|:\d+\b)*(/[^?]*)?")
# In Azure, what precedes the `@` is a container, and no user.
_BUCKET = re.compile(r"(?i)((s3|gs|az|abfss)://[\w.$-]+|abfss://[\w$-]+@\w+\.(dfs|blob)\.[\w.]+)(/|$)")
# With no port there is no password, so any `@` is the path's or the query's.
_WEB = re.compile(r"(?i)https?://[\w-]+(\.[\w-]+)+/[^?#]*")
_QUERY = re.compile(r"\?[\w-]+=")
_SETTING = re.compile(r"[?;&]\s*[\w.%-]+\s*=")


def shown(url: str) -> str:
    """The URL without its user, password and settings. Where those cannot be told from the rest, its scheme alone."""
    scheme, separator, rest = url.partition("://")
    if not separator:
        # Such as `host=db password=...`, or a URL that has lost a slash.
        return "..." if re.search(r"(?i)\b(password|pwd)\s*=|^\w\w+:.*@", url) else url
    if scheme.lower() == "sqlite" or _BUCKET.match(url):
        # `?` and `@` are ordinary in a glob or a key.
        return f"{scheme}://{_QUERY.split(rest)[0]}"
    if web := _WEB.match(url):
        return _SETTING.split(web[0])[0]
    address, _, settings = rest.partition("?")
    place = _SETTING.split(address.rpartition("@")[2])[0]
    if scheme.lower() in ("http", "https"):
        place = place.partition("#")[0]
    if "@" in settings or not _PLAIN_PLACE.fullmatch(place):
        return f"{scheme}://..."
    return f"{scheme}://{place}"
