"""What only the whole of a file can tell: its task, its labels, and how it spells tags and counts offsets."""

from collections import Counter
from collections.abc import Iterator

from finpuds.formats import limits
from finpuds.formats.input_file import InputFile
from finpuds.formats.labels import Spellings, add_up_to_one, label_key, names_by_number, tidy
from finpuds.formats.offsets import place_spans
from finpuds.formats.records import Label, Record
from finpuds.formats.tag_styles import read_tags
from finpuds.tasks import Categories, Entities

NO_TASK = "text"


class Inventory:
    """Checks the records, and leaves them with the usual tags and with offsets that count characters."""

    def __init__(self, file: InputFile, records: list[Record]) -> None:
        if not records:
            raise file.error("the file has no texts")
        self.file, self.records = file, records
        self.words = sum(map(self._count_words, records))
        self._numbers = names_by_number(file.options.tag_names)
        self.tag_style, self.scheme = read_tags(file, records, self._numbers)
        self.counting = place_spans(file, records, self._numbers)
        self.example = next(filter(Record.is_labelled, records), records[0])
        self.task = self._task()
        seen: Counter[Label] = Counter()
        self._first: dict[Label, Record] = {}
        for record in records:
            for label, count in _labels_of(record):
                seen[label] += count
                self._first.setdefault(label, record)
        # Spellings and combinations outnumber labels, so the first check only stops a hopeless file early.
        limits.check(len(seen) // 20, limits.LABELS, "different labels", file.path)
        self.spellings = Spellings(
            seen, self._numbers, plural=label_key(self.example.label_column) == "labels"
        )
        self.labels = tuple(sorted(self.spellings.counts))
        limits.check(len(self.labels), limits.LABELS, "different labels", file.path)
        self.multilabel = any(map(self._is_multilabel, records))
        # No categories is an answer where several are allowed, and "not done yet" where one is needed.
        done = (x.is_labelled() or x.spans == [] or (self.multilabel and x.categories == []) for x in records)
        self.unlabelled = len(records) - sum(done)

    def _count_words(self, record: Record) -> int:
        words = record.words() if record.sentences else record.text.split()
        limits.check(len(words), limits.DOCUMENT_WORDS, "words in one document", self.file.path, record.line)
        if len(longest := max(words, key=len, default="")) > limits.WORD_CHARACTERS:
            lines = [line for sentence in record.sentences for line in sentence.lines]
            line = lines[words.index(longest)] if lines else record.line
            limits.check(len(longest), limits.WORD_CHARACTERS, "characters in one word", self.file.path, line)
        return len(words)

    def _task(self) -> str:
        classified = next((x for x in self.records if x.categories or x.scores), None)
        tagged = next((x for x in self.records if x.is_labelled() and not (x.categories or x.scores)), None)
        if classified and tagged:
            message = f"here are entities, but line {classified.line} has categories"
            raise self.file.error(f"{message}; choose one kind with --label-column", tagged)
        has_spans = not classified and (tagged or any(x.spans == [] for x in self.records))
        for record in filter(Record.has_empty_list, self.records):  # which could be of either kind
            record.spans, record.categories = ([], None) if has_spans else (None, [])
        return Categories.name if classified else Entities.name if has_spans else NO_TASK

    def _is_multilabel(self, record: Record) -> bool:
        if scores := record.scores:
            return not add_up_to_one(scores.values()) and sum(x >= 0.5 for x in scores.values()) != 1
        return len(self.spellings.meaning(record.categories or ())) > 1

    def check_spellings(self) -> None:
        known = set(map(label_key, self.file.known_labels))
        typos = dict(self.spellings.typos(known))
        for label, record in self._first.items():
            for name, spelling in self.spellings.meaning([label]).items():
                if name in typos and self.task == Categories.name:
                    message = f'the label "{name}" occurs once; did you mean "{typos[name]}"?'
                    self.file.refuse("typo", record, message)
                elif tidy(spelling) not in (name, *self._numbers):
                    self.file.note(
                        "spelling", record.line, f'the label "{tidy(spelling)}" is read as "{name}"'
                    )

    def cats(self, record: Record) -> dict[str, float]:
        """Return the record's categories as `Doc.cats` has them: empty if it is unlabelled."""
        if record.scores:
            return {self.spellings.name(label.value): score for label, score in record.scores.items()}
        if record.categories or (record.categories == [] and self.multilabel):
            names = self.spellings.meaning(record.categories)
            return {label: float(label in names) for label in self.labels}
        return {}


def _labels_of(record: Record) -> Iterator[tuple[Label, int]]:
    """Yield the labels that the record names, with 0 for a category whose score is too low to count."""
    yield from ((Label(kind), 1) for sentence in record.sentences for *_, kind in sentence.entities)
    yield from ((Label(span.label), 1) for span in record.spans or ())
    yield from ((label, 1) for label in record.categories or ())
    if scores := record.scores:
        enough = min(max(scores.values()), 0.5) if add_up_to_one(scores.values()) else 0.5
        yield from ((label, int(score >= enough)) for label, score in scores.items())
