"""One pass over a file that checks it, and finds what only the whole file can tell."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from finpuds.errors import input_error
from finpuds.formats import limits
from finpuds.formats.labels import Spellings, label_key
from finpuds.formats.records import Label, Record, Sentence, Task
from finpuds.tasks import schemes

_NOT_A_TYPE = re.compile(r"[BIESLU][-_]?|[0-9.]+|O[-_].*")


class Survey:
    """The task, labels, tag scheme and size of a file."""

    def __init__(self, path: Path, records: Iterable[Record], words_before: int | None = None) -> None:
        """Data to train on has a limit, towards which earlier files have counted `words_before`."""
        self.path = path
        self.documents = self.words = self.spans_inside_words = 0
        self._unlabelled = self._empty_lists = 0
        self._is_multilabel = self._only_empty_spans = self._has_outside = False
        self._seen: Counter[Label] = Counter()
        self._first_line: dict[Label, int] = {}
        self._task_lines: dict[Task, int] = {}
        self._votes = schemes.SchemeVotes()
        self._bare_tag: tuple[int, str] | None = None
        self._prefixed_tag: tuple[int, str] | None = None
        self.label_column: str | None = None
        for record in records:
            self._add(record)
            if words_before is not None:
                limits.check(words_before + self.words, limits.TRAINING_WORDS, "words to train on", path)
        if not self.documents:
            raise input_error(path, None, "the file has no texts")
        self.task = self._task()
        self.scheme = self._votes.scheme()
        self._check_tags()
        plural = label_key(self.label_column) == "labels"
        self.spellings = Spellings(self._seen, plural=plural)
        self.labels = tuple(sorted(self.spellings.counts))
        limits.check(len(self.labels), limits.LABELS, "different labels", path)
        several = any(len(self.spellings.meaning([label])) > 1 for label in self._seen)
        self.multilabel = self.task == "categories" and (several or self._is_multilabel)
        # An empty list says "none of them" where several are allowed, and "not done yet" where one is needed.
        says_none = self.multilabel or self.task == "entities"
        self.unlabelled = self._unlabelled + (0 if says_none else self._empty_lists)
        self._check_typos()

    def _add(self, record: Record) -> None:
        self.documents += 1
        self._add_words(record)
        labelled = [self._add_tags(sentence) for sentence in record.sentences]
        if record.spans:
            self._task_lines.setdefault("entities", record.line)
            for start, end, label in record.spans:
                self._see(Label(label), record.line)
                edges = (record.text[max(edge - 1, 0) : edge + 1] for edge in (start, end))
                self.spans_inside_words += any(len(edge) == 2 and edge.isalnum() for edge in edges)
        if record.categories or record.absent:
            self._task_lines.setdefault("categories", record.line)
            self._is_multilabel |= len({label_key(label.value) for label in record.categories or ()}) != 1
            for category in record.categories or ():
                self._see(category, record.line)
            for category in record.absent:
                self._see(category, record.line, count=0)
        if any(labelled) or record.spans or record.categories or record.absent:
            self.label_column = self.label_column or record.names.get("label")
        elif record.spans == [] or record.categories == []:
            self._empty_lists += 1
            self._only_empty_spans = record.spans == []
        else:
            self._unlabelled += 1

    def _add_words(self, record: Record) -> None:
        words = record.words() if record.sentences else record.text.split()
        self.words += len(words)
        limits.check(len(words), limits.DOCUMENT_WORDS, "words in one document", self.path, record.line)
        if max(map(len, words), default=0) > limits.WORD_CHARACTERS:
            lines = [line for sentence in record.sentences for line in sentence.lines]
            longest = max(words, key=len)
            line = lines[words.index(longest)] if lines else record.line
            limits.check(len(longest), limits.WORD_CHARACTERS, "characters in one word", self.path, line)

    def _add_tags(self, sentence: Sentence) -> bool:
        given = sentence.tags
        if not given or not any(given):
            return False
        self._task_lines.setdefault("entities", sentence.lines[0])
        entities = schemes.decode(given)
        self._votes.add(entities, given)
        for start, _, kind in entities:
            place = (sentence.lines[start], given[start] or "")
            if schemes.split_tag(given[start])[0]:
                self._prefixed_tag = self._prefixed_tag or place
            elif _NOT_A_TYPE.fullmatch(kind):
                raise input_error(
                    self.path, place[0], f'the tag "{kind}" has no type; write it like B-PER, or O'
                )
            else:
                self._bare_tag = self._bare_tag or place
            self._see(Label(kind), place[0])
        self._has_outside = self._has_outside or "O" in given
        return True

    def _see(self, label: Label, line: int, count: int = 1) -> None:
        if label not in self._seen:
            self._first_line[label] = line
            # Spellings and combinations outnumber labels, so this only stops a hopeless file early.
            limits.check(len(self._seen) // 20, limits.LABELS, "different labels", self.path, line)
        self._seen[label] += count

    def _task(self) -> Task:
        if len(self._task_lines) > 1:
            (task, line), (other, other_line) = self._task_lines.items()
            message = f"here are {other}, but line {line} has {task}; choose one kind with --label-column"
            raise input_error(self.path, other_line, message)
        return next(iter(self._task_lines), "entities" if self._only_empty_spans else "text")

    def _check_tags(self) -> None:
        """Types without a prefix are a scheme of their own, but only where the whole file uses it."""
        if self._bare_tag and (self._prefixed_tag or not self._has_outside):
            line, tag = self._bare_tag
            message = (
                f'"{tag}" is not an entity tag such as B-PER or O; fix it, or choose with --label-column'
            )
            raise input_error(self.path, line, message)

    def _check_typos(self) -> None:
        if self.task == "categories" and (typo := self.spellings.typo()):
            lines = [
                line for label, line in self._first_line.items() if typo[0] in self.spellings.meaning([label])
            ]
            raise input_error(
                self.path, lines[0], f'the label "{typo[0]}" occurs once; did you mean "{typo[1]}"?'
            )

    def categories(self, record: Record) -> set[str] | None:
        """Return the record's categories by their names, or None if it is unlabelled."""
        if self.task != "categories" or record.categories is None:
            return None
        return self.spellings.meaning(record.categories) if record.categories or self.multilabel else None
