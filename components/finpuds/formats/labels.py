"""The spellings of labels: which of them mean the same, and which cells list several."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from finpuds.formats.records import Label

_NUMBER = re.compile(r"\+?(-?(?:0|[1-9][0-9]*))(?:[.,]0+|[.,]([0-9]+))?")
_EXPONENT = re.compile(r"-?[0-9](\.[0-9]+)?[eE][-+]0[0-9]")  # as NumPy saves every number
_SEPARATORS = re.compile(r"[|;,]")
_INVISIBLE = str.maketrans("\u2212", "-", "\u200b\u200e\u200f\ufeff\u00ad")
# What R, pandas, databases and spreadsheets put where there is no value.
NO_VALUE = frozenset(
    {"", "na", "n/a", "nan", "<na>", "null", "\\n"}
    | {
        "#n/a",
        "#value!",
        "#ref!",
        "#name?",
        "#div/0!",
        "#i/t",
        "#værdi!",
        "#reference!",
        "#navn?",
        "#division/0!",
    }
)


def tidy(value: object) -> str:
    """Return a label or a column's name without the differences that nobody means: spaces, `1.0` for `1`."""
    text = " ".join(unicodedata.normalize("NFC", str(value)).translate(_INVISIBLE).split())
    if _EXPONENT.fullmatch(text):
        text = f"{float(text):.10f}".rstrip("0") + "0" * float(text).is_integer()
    number = _NUMBER.fullmatch(text)
    return ".".join(filter(None, number.groups())) if number else text


@lru_cache(maxsize=1 << 12, typed=True)
def label_key(value: object) -> str:
    """Return what all spellings of one label have in common."""
    text = tidy(unicodedata.normalize("NFKC", str(value))).lower()
    return text.rstrip(".") or text


def needs_brackets(label: str) -> bool:
    """Say whether a table cell with just this text would be read as something else."""
    return bool(_SEPARATORS.search(label)) or label_key(label) in NO_VALUE or label.startswith(("[", "{"))


class Spellings:
    """Gives each label of a file one name: its most common spelling."""

    def __init__(self, seen: Counter[Label], *, plural: bool = False) -> None:
        """`plural` says that the column's name promises several labels per cell."""
        alone = {label_key(label.value) for label in seen}
        parts = {label: self._split(label, alone, plural) for label in seen}
        votes: Counter[object] = Counter()
        for label, count in seen.items():
            for part in parts[label]:
                votes[part] += count
        names: dict[str, str] = {}
        self.counts: Counter[str] = Counter()
        self.written: dict[str, object] = {}  # as the file most often has it: "1.0" for "1"
        for part in sorted(votes, key=lambda part: (-votes[part], str(part).swapcase())):
            name = names.setdefault(label_key(part), tidy(part))
            self.written.setdefault(name, part.strip() if isinstance(part, str) else part)
            self.counts[name] += votes[part]
        self._names = names
        self.has_variants = any(part not in self.counts for part in votes)
        self._meaning = {label: [names[label_key(part)] for part in parts[label]] for label in seen}

    @staticmethod
    def _split(label: Label, alone: set[str], plural: bool) -> list[object]:
        text = label.value
        if not (label.cell and isinstance(text, str)) or (not plural and _NUMBER.fullmatch(text.strip())):
            return [text]
        parts = [part for part in _SEPARATORS.split(text) if tidy(part)]
        if not plural and not all(label_key(part) in alone for part in parts):
            parts = [part for part in text.split("|") if tidy(part)]
        return [*parts] or [text]

    def meaning(self, labels: Iterable[Label]) -> set[str]:
        return {name for label in labels for name in self._meaning[label]}

    def name(self, spelling: str) -> str:
        """Return the file's name for a label, or `spelling` if the file lacks it."""
        return spelling if spelling in self.counts else self._names.get(label_key(spelling), spelling)

    def typo(self) -> tuple[str, str] | None:
        """Return a label that occurs once, and the common label that it is a slip for."""
        common = [name for name, count in self.counts.items() if count >= 10]
        if len(self.counts) > 20:  # large label sets have rare members that resemble others
            return None
        for name, count in self.counts.items():
            if count == 1 and name.isalpha():
                for meant in difflib.get_close_matches(name, common, cutoff=0.85):
                    if name[0] == meant[0]:  # a prefix makes an opposite: "uvigtig"
                        return name, meant
        return None
