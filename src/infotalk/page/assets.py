"""The page's templates, scripts and styles, which are files of this package."""

from importlib.resources import files

# The scripts share one scope, so each comes after those whose names it needs at once.
_SCRIPTS = (
    "tip.js",
    "terms.js",
    "enlarge.js",
    "copy.js",
    "paper.js",
    "describe.js",
    "search.js",
    "zoom.js",
    "chart.js",
    "transcript.js",
    "view.js",
    "place.js",
    "gestures.js",
    "explorer.js",
)
_STYLES = ("report.css", "terms.css", "enlarge.css", "explorer.css")


def asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def page_script() -> str:
    return '"use strict";\n' + "\n".join(map(asset, _SCRIPTS))


def page_style() -> str:
    return "".join(map(asset, _STYLES))
