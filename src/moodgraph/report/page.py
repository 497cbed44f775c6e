"""Fill a template, with the charting library inside the page."""

import base64
import hashlib
import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from moodgraph.errors import InputError
from moodgraph.io import atomic_output
from moodgraph.io.files import PathLike
from moodgraph.io.writing.writer import check_output, os_errors
from moodgraph.report.specs import THEME, clipped, counted, percent

_TEMPLATES = Path(__file__).with_name("templates")


@cache
def _charting_library() -> str:
    """Vega and Vega-Lite as one script. Bundling takes two seconds, so the user's cache folder keeps it."""
    import vl_convert

    folder = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"), "moodgraph")  # noqa: PTH111 - Path.home raises without a home
    kept = folder / f"vega-{version('vl-convert-python')}.js"
    with suppress(OSError, UnicodeError):
        if script := kept.read_text("utf-8"):
            return script
    script = vl_convert.javascript_bundle()  # type: ignore[call-arg]  # its stub lacks the default
    with suppress(OSError, InputError):
        folder.mkdir(parents=True, exist_ok=True)
        write_file(kept, script.encode())
    return script


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )
    environment.policies["json.dumps_kwargs"] = {
        "separators": (",", ":"),
        "allow_nan": False,
        "ensure_ascii": False,
    }
    environment.filters.update(
        percent=percent,
        number="{:,}".format,
        counted=counted,
        name=lambda text: Markup("<bdi>{}</bdi>").format(clipped(text)),
    )
    return environment


def check_page(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse a place that cannot take a page, so that callers can ask before the long work."""
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(f"{path} would be a web page. End its name in .html.")
    check_output(Path(path).expanduser(), inputs)


def write_page(path: PathLike, inputs: Iterable[PathLike], template: str, **values: Any) -> None:
    """The page's security policy admits its own scripts by their hashes, and nothing from a network."""
    check_page(path, inputs)
    scripts = [
        _charting_library(),
        *((_TEMPLATES / name).read_text("utf-8") for name in ("draw.js", "explore.js")),
    ]
    digests = (base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() for script in scripts)
    page = _environment().get_template(template)
    html = page.render(
        scripts=list(map(Markup, scripts)),
        script_hashes=" ".join(f"'sha256-{digest}'" for digest in digests),
        theme=THEME,
        version=version("moodgraph"),
        **values,
    )
    write_file(path, html.encode(errors="replace"))


def write_file(path: PathLike, content: bytes) -> None:
    with atomic_output(path) as temporary, os_errors(path):
        temporary.write_bytes(content)
