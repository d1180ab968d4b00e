"""Renders a template into one self-contained file."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from finpuds.runs.atomic import atomic


def render_page(template: str, **context: object) -> bytes:
    """Render a template that extends `base.html`. Every value is escaped."""
    environment = Environment(
        loader=PackageLoader("finpuds.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters["thousands"] = "{:,}".format
    # Half an emoji, as in a tweet that was cut short, has no UTF-8 form.
    return environment.get_template(template).render(context).encode("utf-8", errors="replace")


def write_page(template: str, path: Path, **context: object) -> None:
    with atomic(path) as scratch:
        scratch.write_bytes(render_page(template, **context))
