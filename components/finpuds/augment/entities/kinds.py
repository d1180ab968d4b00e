"""Whether a label marks people, places or organisations, told from its name or else from its mentions."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from finpuds.augment.entities.gazetteers import ORGANISATION, PERSON, PLACE, NameGroup, gazetteer_of
from finpuds.augment.entities.people import people_of

# The usual names of labels, in lower case. They are also what a label map may call the data's own.
KINDS = {
    **dict.fromkeys(("per", "person"), PERSON),
    **dict.fromkeys(("loc", "gpe", "location", "place"), PLACE),
    **dict.fromkeys(("org", "organisation", "organization"), ORGANISATION),
}

_FEWEST_VOTES = 2
# The share of a label's distinct names that must be recognised. Lists know few of the world's organisations.
_SHARE_OF_ALL = {PERSON: 0.25, PLACE: 0.25, ORGANISATION: 0.12}
_SHARE_OF_RECOGNISED = 0.45
_SHARE_WITH_DIGITS = 0.2  # of its names, above which a label is taken to mark numbers
_GROUPS_OF_A_WHOLE_KIND = 4  # towns and cities alone are two or three
_ENOUGH_NAMES = 500  # more would hardly change the verdict


@dataclass
class _Evidence:
    """What one label's distinct names look like. A vote for None is for a word class, such as nationalities."""

    names: set[str] = field(default_factory=set)
    votes: Counter[str | None] = field(default_factory=Counter)
    groups: Counter[NameGroup] = field(default_factory=Counter)
    in_lower_case: int = 0
    with_digits: int = 0
    kind: str | None = None


class LabelKinds:
    """Learns from names as they pass, since spaCy's corpus reader shows an augmenter no text in advance."""

    def __init__(self) -> None:
        self._mapped: dict[str, str] = {}
        self._seen: dict[str, _Evidence] = defaultdict(_Evidence)

    @property
    def labels(self) -> list[str]:
        return sorted(self._seen)

    def map_labels(self, names: Mapping[str, str]) -> None:
        self._mapped |= {label: name.lower() for label, name in names.items()}

    def learn(self, label: str, name: str, lang: str) -> None:
        seen = self._seen[label]
        if name in seen.names or len(seen.names) >= _ENOUGH_NAMES:
            return
        seen.names.add(name)
        seen.in_lower_case += name.islower()
        seen.with_digits += any(map(str.isdigit, name))
        gazetteer = gazetteer_of(lang)
        if miscellany := gazetteer.miscellany_of(name):
            seen.groups[miscellany] += 1
        group, is_person = gazetteer.group_of(name), people_of(lang).is_known(name)
        if group and (name in gazetteer or " " in name or not is_person):
            seen.votes[group.kind] += 1
            seen.groups[group] += 1
        elif is_person and (" " in name or not name.islower()):  # "maj" and "bill" are also words
            seen.votes[PERSON] += 1
        kind, votes = max(seen.votes.items(), key=lambda vote: vote[1], default=(None, 0))
        share = _SHARE_OF_ALL.get(kind or "", 0)
        needed = max(_FEWEST_VOTES, share * len(seen.names), _SHARE_OF_RECOGNISED * seen.votes.total())
        seen.kind = kind if votes >= needed else None

    def count(self, label: str) -> int:
        """Return how many distinct names the label has been judged by."""
        return len(self._seen[label].names)

    def of(self, label: str) -> str | None:
        """Return the label's kind. A label that is mapped to no usual name, such as MISC, has none."""
        return self._named(label) or (None if label in self._mapped else self._seen[label].kind)

    def labels_of(self, kind: str) -> list[str]:
        return [label for label in self._seen if self.of(label) == kind]

    def is_unknown(self, label: str) -> bool:
        """Say whether a label has neither a kind nor a word class."""
        return not self.of(label) and not self._seen[label].votes[None]

    def is_mapped(self, label: str) -> bool:
        return label in self._mapped

    def are_names(self) -> bool:
        """Say whether some label has a kind, and none marks ordinary words, such as professions or symptoms."""
        return any(map(self.of, self._seen)) and not any(
            2 * seen.in_lower_case > len(seen.names) and self.is_unknown(label)
            for label, seen in self._seen.items()
        )

    def marks_numbers(self) -> bool:
        """Say whether some label may be for dates, amounts or the like."""
        return any(
            seen.with_digits > _SHARE_WITH_DIGITS * len(seen.names) and not self.of(label)
            for label, seen in self._seen.items()
        )

    def label_for(self, group: NameGroup | None) -> str | None:
        """Return the label that the data gives a group's names. A label for towns does not get countries."""
        if group is None:
            return None
        labels = self.labels_of(group.kind) if group.kind else list(self._seen)
        if group.miscellaneous:  # only for a catch-all label, which also has nationalities
            labels = [label for label in labels if not self.of(label) and not self.is_unknown(label)]
        if group.kind and labels and self.groups(labels[0]) is None:
            return labels[0]
        best = max(labels, key=lambda label: self._seen[label].groups[group], default=None)
        return best if best and self._seen[best].groups[group] else None

    def groups(self, label: str) -> frozenset[NameGroup] | None:
        """Return the groups that a label has had names from, or None if it covers its whole kind."""
        kind = self.of(label)
        shown = frozenset(group for group in self._seen[label].groups if group.kind == kind)
        is_broad = self._named(label) or len(shown) >= _GROUPS_OF_A_WHOLE_KIND
        return None if kind and is_broad and len(self.labels_of(kind)) == 1 else shown

    def _named(self, label: str) -> str | None:
        return KINDS.get(self._mapped.get(label) or label.lower())
