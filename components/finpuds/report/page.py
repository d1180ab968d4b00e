"""Renders a template into one self-contained file."""

from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined

from finpuds.runs.atomic import atomic


def write_page(template: str, path: Path, **context: object) -> None:
    """Render `templates/<template>`, which extends `base.html`. Every value is escaped."""
    environment = Environment(
        loader=PackageLoader("finpuds.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters["thousands"] = "{:,}".format
    with atomic(path) as scratch:
        # Half an emoji, as in a tweet that was cut short, has no UTF-8 form.
        scratch.write_text(environment.get_template(template).render(context), "utf-8", errors="replace")
