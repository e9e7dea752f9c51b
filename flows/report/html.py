"""The page itself: the template around the styles, the scripts and the data."""

import base64
import hashlib
from collections.abc import Mapping
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined

PAGE = Path(__file__).parent / "page"
STYLES = ("base", "parts", "tables", "charts", "media")
SCRIPTS = (
    *("dom", "data", "table", "chart", "blocks", "search", "parts"),
    *("overview", "topics", "heatmap", "stocks", "prices", "router"),
)
CHART_LIBRARY = ("bokeh.min.js", "bokeh-api.min.js")


def render(context: Mapping[str, Any]) -> str:
    own = "\n".join((PAGE / f"scripts/{name}.js").read_text("utf-8") for name in SCRIPTS)
    scripts = [f'"use strict";\n{{\n{own}}}', *map(_chart_script, CHART_LIBRARY)]
    environment = Environment(
        loader=FileSystemLoader(PAGE), autoescape=True, undefined=StrictUndefined
    )
    environment.policies["json.dumps_kwargs"] = {
        "ensure_ascii": False,
        "allow_nan": False,
        "separators": (",", ":"),
    }
    return environment.get_template("report.html.jinja").render(
        context,
        styles="\n".join((PAGE / f"styles/{name}.css").read_text("utf-8") for name in STYLES),
        scripts=scripts,
        script_hashes=" ".join(map(_policy_hash, scripts)),
    )


def _chart_script(name: str) -> str:
    # Found without importing bokeh, which takes a second.
    path = distribution("bokeh").locate_file(f"bokeh/server/static/js/{name}")
    return Path(str(path)).read_text(encoding="utf-8")


def _policy_hash(script: str) -> str:
    """With these in its policy, the browser runs our scripts and no others."""
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"
