"""`--label-map OURS=THEIRS,...`, which joins the labels of the user's data to another set of names."""

from collections.abc import Iterable, Mapping

from finpuds.errors import FinpudsError

LabelMap = Mapping[str, str]  # from a label of the data to the other side's name for it


def parse_label_map(given: str | LabelMap | None) -> dict[str, str]:
    """Read "NAVN=PER,FIRMA=ORG", or take a mapping as it is. Several labels may have one other name."""
    if not isinstance(given, str):
        return {str(ours): str(theirs) for ours, theirs in (given or {}).items()}
    names: dict[str, str] = {}
    for pair in filter(str.strip, given.split(",")):
        ours, _, theirs = (part.strip() for part in pair.partition("="))
        if not (ours and theirs):
            raise FinpudsError(f'--label-map: "{pair.strip()}" must be OURS=THEIRS, as in NAVN=PER')
        if names.setdefault(ours, theirs) != theirs:
            raise FinpudsError(f'--label-map gives "{ours}" two names; keep one')
    return names


def check_label_map(names: LabelMap, ours: Iterable[str], theirs: Iterable[str] | None = None) -> None:
    """Refuse a name that its side does not have, which is a typo or a pair written the wrong way round."""
    sides = [("left", "the data", {*names}, ours), ("right", "the other side", {*names.values()}, theirs)]
    for side, owner, named, labels in sides:
        if labels is not None and (unknown := named - (known := set(labels))):
            raise FinpudsError(
                f'--label-map has "{min(unknown)}" {side} of "=", but {owner} has the labels '
                f"{', '.join(sorted(known))}"
            )
