"""The spellings of labels: which of them mean the same, which mean no label, and which cells list several."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache

from finpuds.formats.records import Label

_NUMBER = re.compile(r"\+?(-?(?:0|[1-9][0-9]*))(?:[.,]0+|[.,]([0-9]+))?")
_EXPONENT = re.compile(r"-?[0-9](\.[0-9]+)?[eE][-+]0[0-9]")  # as NumPy saves every number
_INVISIBLE = str.maketrans("\u2212", "-", "\u200b\u200e\u200f\ufeff\u00ad")
# What R, pandas, databases and spreadsheets put where there is no value.
NO_VALUE = re.compile(r"|n/?a|nan|<na>|null|\\n|#(n/a|i/t|(value|værdi|ref\w*|div\w*/0)!|(name|navn)\?)")
_YES_AND_NO = dict.fromkeys(["true", "sand", "yes", "ja", "x"], 1.0)
_YES_AND_NO |= dict.fromkeys(["false", "falsk", "no", "nej"], 0.0)
_REGION = re.compile(
    r"(?!ja|no|ok|si)[a-z]{2}|emea|apac|apj|latam|men?a|anz|oce|euw|eune|eur|row|nordics?|middle east"
    r"|.*\b(asi[ae]|europ|afri[ck]|ameri[ck]|oceani|australi).*"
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


def is_number(value: object) -> bool:
    return bool(_NUMBER.fullmatch(label_key(str(value)[:100])))


def score_of(value: object) -> float | None:
    """Return a number from 0 to 1, or a word for yes or no, as a float; None for anything else."""
    try:
        score = float(
            value if isinstance(value, int | float) else _YES_AND_NO.get(key := label_key(str(value)), key)
        )
    except (ValueError, OverflowError):
        return None
    return score if 0 <= score <= 1 else None


def add_up_to_one(scores: Iterable[float]) -> bool:
    return abs(sum(scores) - 1) < 0.025  # they may have been rounded


def no_values(cells: Iterable[object], known: Collection[str] = ()) -> set[str]:
    """Return the keys of those of a column's cells that mean "no label". Among regions, NA is a region."""
    keys = set(map(label_key, cells))
    missing = set(filter(NO_VALUE.fullmatch, keys))
    if 2 * sum(bool(_REGION.fullmatch(key)) for key in keys - missing) > len(keys - missing):
        missing.discard("na")
    return missing.difference(map(label_key, known))


def names_by_number(tag_names: Iterable[str] | None) -> dict[str, str]:
    """Number the names from 0. One that is written `7=LOC` gives its own number."""
    given = (name.rpartition("=") for name in tag_names or ())
    return {tidy(number or place): name.strip() for place, (number, _, name) in enumerate(given)}


class Spellings:
    """Gives each label of a file one name: its most common spelling, or the name of its number."""

    def __init__(self, seen: Counter[Label], numbers: Mapping[str, str], *, plural: bool = False) -> None:
        """`plural` says that the column's name promises several labels per cell."""
        self._alone = {label_key(label.value) for label in seen}
        cells = [str(x.value) for x in seen if x.cell and (plural or not is_number(x.value))]
        self.separator = self._separator(cells, plural)  # with the spaces that the file puts around it
        self._parts = {label: self._split(label) for label in seen}
        votes: Counter[object] = Counter()
        for label, count in seen.items():
            votes.update(dict.fromkeys(self._parts[label], count))
        self._names = dict(numbers)
        self.counts: Counter[str] = Counter()
        self.written: dict[str, object] = {}  # as the file most often has it: "1.0" for "1"
        for part in sorted(votes, key=lambda part: (-votes[part], str(part).swapcase())):
            name = self._names.setdefault(label_key(part), tidy(part))
            self.written.setdefault(name, part.strip() if isinstance(part, str) else part)
            self.counts[name] += votes[part]
        self.written = {name: int(key) for key, name in numbers.items() if key.isdecimal()} | self.written

    def _separator(self, cells: list[str], plural: bool) -> str:
        """A bar always separates labels. Other signs are also found in names, so they need evidence."""
        for sign in "|#;,":
            for cell in cells:
                known = [label_key(part) in self._alone for part in cell.split(sign) if tidy(part)]
                evident = any(known) if sign == "#" else plural or all(known)
                if (found := re.search(f" *[{sign}] *", cell)) and (sign == "|" or (known[1:] and evident)):
                    return found[0]
        return ""

    def _split(self, label: Label) -> list[object]:
        if not (label.cell and self.separator and isinstance(label.value, str)):
            return [label.value]
        parts: list[object] = []
        for part in filter(tidy, label.value.split(self.separator.strip())):
            inner = re.split("[;,]", part)  # people mix separators
            parts += inner if self._alone.issuperset(map(label_key, inner)) else [part]
        return parts or [label.value]

    def meaning(self, labels: Iterable[Label]) -> dict[str, object]:
        """Return the names that the labels stand for, each with its spelling there."""
        return {self.name(part): part for label in labels for part in self._parts[label]}

    def name(self, spelling: object) -> str:
        """Return the file's name for a label, or `spelling` if the file lacks it."""
        return self._names.get(label_key(spelling), str(spelling))

    def typos(self, known: Collection[str]) -> Iterator[tuple[str, str]]:
        """Yield each label that occurs once and is not `known`, with the common label that it resembles."""
        common = [name for name, count in self.counts.items() if count >= 10]
        for name, count in self.counts.items():
            # Large label sets have rare members that resemble others.
            if count == 1 and len(self.counts) <= 20 and name.isalpha() and label_key(name) not in known:
                alike = [other for other in common if other[0] == name[0]]  # "uvigtig" is an opposite
                yield from ((name, meant) for meant in difflib.get_close_matches(name, alike, 1, 0.85))
