"""The ways in which files spell tags, and how to tell tags from other values."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

from finpuds.formats.input_file import InputFile
from finpuds.formats.labels import label_key, tidy
from finpuds.formats.records import Record
from finpuds.formats.tables.values import is_empty
from finpuds.tasks import schemes
from finpuds.tasks.schemes import split_tag

MISSING = frozenset({"", "_", "-", "?"})
TAG_SHAPE = re.compile(r"O$|[BIESLUM][-_]\S|\S+[-_][BIESLUM]$", re.IGNORECASE)
_SUFFIXED = re.compile(r"(\S.*)[-_]([BIESLUM])", re.IGNORECASE)
_CHUNK = re.compile(r"[BIESLU]-(NP|VP|PP|ADJP|ADVP|SBAR|PRT|CONJP|INTJ|LST|UCP)", re.IGNORECASE)
# Several tags in one, or a tag in a spelling that would make each prefix a type of its own.
_ABSURD_TYPE = re.compile(r".*[,;|].*|(.*[ #+/])?[BI][-_:.][A-Z]{2}.*|.*[A-Z]{2}[:.][BI]|O")


def given_tag(value: Any) -> str | None:
    """Return a cell's tag, or None if it is missing. Hugging Face's datasets mark that with -1 or -100."""
    tag = value.strip() if isinstance(value, str) else "" if is_empty(value) else tidy(value)
    return None if tag in MISSING or tag in ("-1", "-100") else tag


def are_tags(values: Iterable[Any]) -> bool:
    given = [value.strip() for value in values if isinstance(value, str) and value.strip() not in MISSING]
    typical = any(value in ("O", "o") or value[:2] in ("B-", "I-") for value in given)
    return typical and 2 * sum(bool(TAG_SHAPE.match(value)) for value in given) > len(given)


def entity_tags(values: Iterable[Any]) -> int:
    """Count the tags that mark entities. Those of syntactic chunks, as in CoNLL-2003, do not."""
    tags = Counter(value for value in values if isinstance(value, str))
    return sum(n for tag, n in tags.items() if tag[1:] and TAG_SHAPE.match(tag) and not _CHUNK.fullmatch(tag))


def tag_column(columns: Sequence[Sequence[Any]]) -> int | None:
    """Return the index of the column of tags that has the most entities; of equal ones, the last."""
    found = [(entity_tags(column), i) for i, column in enumerate(columns) if are_tags(column)]
    return max(found)[1] if found else None


def _problem_with(tag: str, all_are_bare: bool) -> str | None:
    """Say what is wrong with a tag. Types with no prefix are a scheme only where the whole file uses it."""
    prefix, kind = split_tag(tag)
    if not prefix and re.fullmatch(r"-?[0-9.]+", kind):
        return (
            f"the tag {kind} is a number; give the numbers names such as B-PER, with --tag-names O,B-PER,..."
        )
    if not prefix and re.fullmatch(r"[BIESLU][-_]?|O[-_].*", kind):
        return f'the tag "{kind}" has no type; write it like B-PER, or O'
    if _ABSURD_TYPE.fullmatch(kind):
        return f'the tag "{tag}" is not one tag such as B-PER; a word can have only one, so choose'
    if not prefix and not all_are_bare:
        return f'"{tag}" is not an entity tag such as B-PER or O; fix it, or choose with --label-column'
    return None


class TagStyle:
    """Translates between a file's own tags (3, `LOC-B`, `M-ORG`) and the usual ones, `B-LOC` and `I-ORG`."""

    def __init__(self, seen: Counter[str], numbers: Mapping[str, str]) -> None:
        names = {tag: numbers.get(label_key(tag), tag) for tag in seen}
        suffixed = sum(seen[tag] for tag, name in names.items() if _SUFFIXED.fullmatch(name))
        self._suffixed = suffixed > sum(seen[tag] for tag in seen if split_tag(names[tag])[0] not in "O")
        self._middle = any(re.match("M[-_]|.*[-_]M$", name, re.IGNORECASE) for name in names.values())
        self.usual = {tag: self._usual(name) for tag, name in names.items()}
        self._own = {split_tag(self._usual(name)): number for number, name in numbers.items()}
        self._own |= {split_tag(self.usual[tag]): tag for tag, _ in reversed(seen.most_common())}
        self._numbered = any(tag != name for tag, name in names.items())

    def _usual(self, tag: str) -> str:
        if self._suffixed and (match := _SUFFIXED.fullmatch(tag)):
            tag = f"{match[2]}-{match[1]}"
        return re.sub("^o$", "O", re.sub("^[Mm][-_]", "I-", tag))

    def own(self, tag: str) -> str | None:
        """Return a usual tag as the file would spell it; None if it has numbers, and none for this tag."""
        prefix, kind = split_tag(tag)
        if (prefix, kind) in self._own or self._numbered:
            return self._own.get((prefix, kind))
        prefix = "M" if prefix == "I" and self._middle else prefix
        return "-".join(filter(None, (kind, prefix) if self._suffixed else (prefix, kind)))


def read_tags(
    file: InputFile, records: list[Record], numbers: Mapping[str, str]
) -> tuple[TagStyle, schemes.Scheme]:
    """Give the records' sentences the usual tags and their entities, and return how the file writes tags."""
    tagged = [(record, sentence, sentence.tags or []) for record in records for sentence in record.sentences]
    style = TagStyle(Counter(filter(None, chain.from_iterable(tags for *_, tags in tagged))), numbers)
    all_are_bare = {split_tag(tag)[0] for tag in style.usual.values()} == {"", "O"}
    problems = {own: why for own, tag in style.usual.items() if (why := _problem_with(tag, all_are_bare))}
    usual: dict[str | None, str] = {own: tag for own, tag in style.usual.items() if own not in problems}
    votes = schemes.SchemeVotes()
    for record, sentence, given in tagged:
        for line, tag in zip(sentence.lines, given, strict=False) if problems else ():
            if tag in problems:
                file.refuse("bad tag", record, problems[tag], line)
        tags = list(map(usual.get, given))
        sentence.tags, sentence.entities = tags if any(tags) else None, schemes.decode(tags)
        votes.add(sentence.entities, tags)
    return style, votes.scheme()
