"""Fills the HTML templates of this folder."""

from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent),
    undefined=StrictUndefined,
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)


def html(template: str, /, **values: object) -> str:
    return _TEMPLATES.get_template(f"{template}.html.jinja").render(values)
