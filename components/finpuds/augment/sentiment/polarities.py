"""Which of a dataset's labels mean positive, negative and neutral."""

from collections.abc import Collection, Mapping

from finpuds.augment.sentiment.templates import OPPOSITE, check_labels, infer_labels, named_polarities
from finpuds.errors import FinpudsError


class Polarities:
    """Told by the setting `labels`, or else by a policy's label map and by the labels' own names."""

    def __init__(self, labels: Mapping[str, str] | None, *, required: bool = False) -> None:
        """With `required`, labels that are no polarities are an error."""
        if labels is not None:
            check_labels(labels)
        self._given, self._required = labels, required
        self._mapped: dict[str, str] = {}

    def map_labels(self, names: Mapping[str, str]) -> None:
        self._mapped |= {name.lower(): label for label, name in names.items() if name.lower() in OPPOSITE}

    def among(self, known: Collection[str]) -> dict[str, str] | None:
        """Return the label for each polarity, if they are among the labels that are `known` for a text."""
        if self._given:
            labels = dict(self._given)
        elif {"positive", "negative"} <= self._mapped.keys():
            labels = named_polarities(known) | self._mapped
        else:
            named = named_polarities(known)
            if len(named) == len(known):  # all are polarities, though some may be unknown for this text
                return named if {"positive", "negative"} <= named.keys() else None
            return infer_labels(known) if self._required else None
        if not (missing := set(labels.values()).difference(known)):
            return labels
        if len(known) >= len(labels):
            raise FinpudsError(f'the label "{min(missing)}" is not among the data\'s: {", ".join(known)}')
        return None
