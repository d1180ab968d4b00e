"""Reading a user's dataset, in any layout."""

import logging
from collections import Counter
from collections.abc import Collection, Iterator
from os import PathLike
from pathlib import Path

from spacy.tokens import Doc

from finpuds.formats import limits
from finpuds.formats.input_file import InputFile
from finpuds.formats.inventory import NO_TASK, Inventory
from finpuds.formats.languages import AnyLanguage
from finpuds.formats.layouts import open_layout
from finpuds.formats.records import DEFAULT_OPTIONS, ReadOptions
from finpuds.formats.unused import check_unused

logger = logging.getLogger("finpuds")

_SHOWN_LABELS = 12


class Dataset:
    """A checked file. Each iteration makes fresh Docs of it, in order."""

    def __init__(self, file: InputFile, nlp: AnyLanguage) -> None:
        self.path, self._nlp = file.path, nlp
        self.reader = open_layout(file)
        self.inventory = found = Inventory(file, list(self.reader.records()))
        found.check_spellings()
        self._other_labels = check_unused(found)
        self.layout = self.reader.title
        self.task, self.labels, self.multilabel = found.task, found.labels, found.multilabel
        self.words, self.unlabelled = found.words, found.unlabelled
        self.counts = dict(found.spellings.counts.most_common())
        self.has_tokens = any(record.sentences for record in found.records)
        self.annotators = tuple(sorted({record.annotator for record in found.records} - {""}))
        self.span_groups = tuple(sorted({name for record in found.records for name in record.span_groups}))
        self.why_no_writeback = "it has no labels" if self.task == NO_TASK else self.reader.why_no_writeback
        if not self.labels and (key := file.options.span_group):
            raise file.error(
                f'there are no spans in a group "{key}"; groups: {", ".join(self.span_groups) or "none"}'
            )
        if not self.labels and self.span_groups:
            advice = f"read one as entities with --span-group {self.span_groups[0]}"
            file.note("span groups", found.records[0].line, f"its only labels are span groups; {advice}")
        self.notices = tuple(dict.fromkeys(file.notices) if file.options.annotators else file.notices)

    def __len__(self) -> int:
        return len(self.inventory.records)

    def __iter__(self) -> Iterator[Doc]:
        return self.reader.docs(self.inventory, self._nlp)

    @property
    def summary(self) -> str:
        """What was read, in a line."""
        parts = [f"Read {self.path.name} as {self.layout}: {len(self):,} text{'s' if len(self) > 1 else ''}"]
        counts = [f"{name} ({count:,})" for name, count in self.counts.items()]
        if len(counts) > _SHOWN_LABELS:
            counts[_SHOWN_LABELS:] = [f"and {len(counts) - _SHOWN_LABELS:,} more"]
        kind = f"{self.task}, several per text" if self.multilabel else self.task
        parts += (
            [f"{kind}: {', '.join(counts)}", f"{self.unlabelled:,} unlabelled"] if counts else ["no labels"]
        )
        if len(self.annotators) > 1:
            parts.append(f"{len(self.annotators):,} annotators, whose labellings each count as a text")
        if self._other_labels:
            parts.append(f"not read as labels: {', '.join(self._other_labels)}")
        return "; ".join(parts)


def read(
    path: str | PathLike[str],
    nlp: AnyLanguage,
    options: ReadOptions = DEFAULT_OPTIONS,
    *,
    words_before: int | None = None,
    known_labels: Collection[str] = (),
    lenient: bool = False,
) -> Dataset:
    """Check a whole file or folder, log what it holds, and return it. `nlp` gives vocabulary and tokenizer.

    With `words_before`, it is to be trained on with that many other words, and refused at the limit for that.
    `known_labels`, of a model or an earlier file, are never taken for typos. A `lenient` reading goes on where
    it can, and leaves what it would have refused or warned of in `Dataset.notices`.
    """
    data = Dataset(InputFile(Path(path), options, known_labels, lenient), nlp)
    if words_before is not None:
        limits.check(words_before + data.words, limits.TRAINING_WORDS, "words to train on", data.path)
    logger.info(data.summary)
    counts = Counter(notice.kind for notice in data.notices if not lenient)
    for notice in data.notices:
        if count := counts.pop(notice.kind, 0):
            more = f" (and {count - 1:,} more of this kind)" * (count > 1)
            logger.warning(f"{data.path.name}, line {notice.line}: {notice.message}{more}")
    return data
