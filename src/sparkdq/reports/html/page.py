"""What every page shares: escaping, the inlined style and script, and a policy that allows nothing else."""

from __future__ import annotations

import base64
import datetime as dt
import hashlib
import re
import threading
from functools import cache
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from sparkdq.core.results import percent
from sparkdq.reports import difference_text, wording

_STYLE_SHEETS = ("base.css", "checks.css", "charts.css", "causes.css", "differences.css", "profile.css")

_RIGHT_TO_LEFT = r"[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]"
_RIGHT_TO_LEFT_NAME = re.compile(rf"{_RIGHT_TO_LEFT}(?:[ _]*{_RIGHT_TO_LEFT}|_*\d)*")
# Threads that start together would each compile every template. Rendering holds the GIL, so the lock costs nothing.
_RENDERING = threading.RLock()


def render_page(template: str, **values: object) -> str:
    with _RENDERING:
        return _environment().get_template(template).render(values)


def framed(page: str) -> str:
    """A page to put inside another, such as a notebook. Neither one's styles, ids or scripts reach the other."""
    style = "width: 100%; height: 720px; border: 1px solid #8884; border-radius: 8px; box-sizing: border-box"
    return f'<iframe title="sparkdq report" sandbox="allow-scripts" style="{style}" srcdoc="{escape(page)}"></iframe>'


def moment(time: dt.datetime) -> str:
    return f"{time.day} {time:%b %Y, %H:%M %Z}".strip()


def isolated(text: str) -> Markup:
    """A rule, path or message as HTML that reads left to right, even if it has Hebrew or Arabic names.

    A browser would otherwise draw `a > b` as `b < a`, and `a >= 5` as `5 =< a`.
    """
    return Markup(_RIGHT_TO_LEFT_NAME.sub(r"<bdi>\g<0></bdi>", str(escape(wording.printable(text)))))


@cache
def inlined(style_sheets: tuple[str, ...], script_file: str) -> dict[str, str]:
    """A page's style and script, and the policy that allows just those."""
    style, script = "".join(map(_asset, style_sheets)), _asset(script_file)
    allowed = f"style-src {_hash(style)}; script-src {_hash(script)}; img-src data:"
    policy = f"default-src 'none'; {allowed}; base-uri 'none'; form-action 'none'"
    return {"style": Markup(style), "script": Markup(script), "policy": policy}


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        auto_reload=False,
        finalize=_visible,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals.update(
        inlined(_STYLE_SHEETS, "page.js"),
        percent=percent,
        wording=wording,
        difference_text=difference_text,
    )
    environment.filters.update(number="{:,}".format, counted=wording.counted, moment=moment, isolated=isolated)
    return environment


def _visible(value: object) -> object:
    """The value with control characters spelled out, as one could hide in text or reverse a line."""
    return wording.printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
