"""What only the whole of a file can tell: its task, its labels, and how it spells tags and counts offsets."""

from collections import Counter
from itertools import chain

from finpuds.errors import input_error
from finpuds.formats import limits, offsets, tag_styles
from finpuds.formats.input_file import InputFile
from finpuds.formats.labels import Spellings, label_key, names_by_number, tidy
from finpuds.formats.records import GivenSpan, Label, Record
from finpuds.tasks import Categories, Entities, schemes

NO_TASK = "text"


class Inventory:
    """Checks the records, and leaves them with the usual tags and with offsets that count characters."""

    def __init__(self, file: InputFile, records: list[Record], *, check_typos: bool = True) -> None:
        if not records:
            raise input_error(file.path, None, "the file has no texts")
        self.file, self.records = file, records
        self.words = sum(map(self._count_words, records))
        self.example = next(filter(Record.is_labelled, records), records[0])
        self._numbers = names_by_number(file.options.tag_names)
        self._seen: Counter[Label] = Counter()
        self._first: dict[Label, tuple[Record, int]] = {}
        self._read_tags()
        self._read_spans()
        self._read_categories()
        self.task = self._task()
        plural = label_key(self.example.label_column) == "labels"
        self.spellings = Spellings(self._seen, self._numbers, plural=plural)
        self.labels = tuple(sorted(self.spellings.counts))
        limits.check(len(self.labels), limits.LABELS, "different labels", file.path)
        self.multilabel = any(map(self._is_multilabel, records))
        # An empty list says "none of them" where several are allowed, and "not done yet" where one is needed.
        says_none = self.multilabel or self.has_entities
        self.unlabelled = sum(
            not (r.is_labelled() or (says_none and [] in (r.spans, r.categories))) for r in records
        )
        if check_typos:
            self._check_spellings()

    def _count_words(self, record: Record) -> int:
        words = record.words() if record.sentences else record.text.split()
        limits.check(len(words), limits.DOCUMENT_WORDS, "words in one document", self.file.path, record.line)
        if len(longest := max(words, key=len, default="")) > limits.WORD_CHARACTERS:
            lines = [line for sentence in record.sentences for line in sentence.lines]
            line = lines[words.index(longest)] if lines else record.line
            limits.check(len(longest), limits.WORD_CHARACTERS, "characters in one word", self.file.path, line)
        return len(words)

    def _see(self, label: Label, record: Record, line: int = 0, count: int = 1) -> None:
        if label not in self._seen:
            self._first[label] = record, line or record.line
            # Spellings and combinations outnumber labels, so this only stops a hopeless file early.
            limits.check(
                len(self._seen) // 20, limits.LABELS, "different labels", self.file.path, record.line
            )
        self._seen[label] += count

    def _read_tags(self) -> None:
        tagged = [(record, s, s.tags) for record in self.records for s in record.sentences if s.tags]
        seen = Counter(filter(None, chain.from_iterable(tags for *_, tags in tagged)))
        self.tag_style = tag_styles.TagStyle(seen, self._numbers)
        usual: dict[str | None, str | None] = {own: tag for own, tag in self.tag_style.usual.items()}  # noqa: C416
        bare = {schemes.split_tag(tag)[0] for tag in usual.values()} == {"", "O"}
        problems = {x: why for x, tag in usual.items() if (why := tag_styles.problem_with(tag or "", bare))}
        usual |= dict.fromkeys(problems)
        votes = schemes.SchemeVotes()
        for record, sentence, given in tagged:
            for line, tag in zip(sentence.lines, given, strict=True) if problems else ():
                if tag in problems:
                    self.file.refuse("bad tag", record, problems[tag], line)
            tags = list(map(usual.get, given))
            sentence.tags, sentence.entities = tags if any(tags) else None, schemes.decode(tags)
            votes.add(sentence.entities, tags)
            for start, _, kind in sentence.entities:
                self._see(Label(kind), record, sentence.lines[start])
        self.scheme = votes.scheme()

    def _read_spans(self) -> None:
        self.counting, shown_by = offsets.find_counting(self.records)
        if shown_by and self.counting.is_read:
            self.file.note(
                "offsets", shown_by.line, f"offsets count {self.counting.description}, and are read so"
            )
        elif shown_by:
            message = f"the spans miss their words, as the offsets count {self.counting.description}"
            self.file.refuse(
                "offsets", shown_by, f"{message}; count characters from 0, and end after the last"
            )
        for record in self.records:
            if record.spans:
                record.spans = self._checked(record, record.spans)

    def _checked(self, record: Record, given: list[GivenSpan]) -> list[GivenSpan]:
        """Return the spans in order, once each, and without the spaces at their edges."""
        text, spans = record.text, list[GivenSpan]()
        placed = given if self.counting is offsets.CHARACTERS else self.counting.in_characters(given, text)
        for span in sorted(placed, key=lambda span: span[:3]):
            problem, covered = offsets.problem_with(span, text), text[span.start : span.end]
            span = span._replace(
                start=span.end - len(covered.lstrip()), end=span.start + len(covered.rstrip())
            )
            if spans and spans[-1][:3] == span[:3]:
                continue
            if not problem and spans and span.start < spans[-1].end:
                both = " and ".join(f'"{text[x.start : x.end]}" ({x.label})' for x in (spans[-1], span))
                problem = f"the entities {both} overlap; a word can be in only one, so remove the other"
            if span.label.isdecimal() and span.label not in self._numbers:
                problem = (
                    f"the label {span.label} is a number; name it, as in --tag-names {span.label}=PER,..."
                )
            if problem:
                self.file.refuse("bad span", record, problem)
                continue
            if offsets.cuts_a_word(span, text):
                self.file.note("split word", record.line, f'words are split at the edges of "{covered[:80]}"')
            self._see(Label(span.label), record)
            spans.append(span)
        return spans

    def _read_categories(self) -> None:
        for record in self.records:
            for label in record.categories or ():
                self._see(label, record)
            if scores := record.scores:
                least = max(scores.values()) if _add_up_to_one(scores) else 1
                for label, score in scores.items():
                    self._see(label, record, count=int(score >= min(least, 0.5)))

    def _task(self) -> str:
        classified = next((r for r in self.records if r.categories or r.scores), None)
        tagged = next((r for r in self.records if r.is_labelled() and not (r.categories or r.scores)), None)
        if classified and tagged:
            message = (
                f"here are entities, but line {classified.line} has categories; choose with --label-column"
            )
            raise self.file.error(tagged, message)
        self.has_entities = not classified and bool(tagged or any(r.spans == [] for r in self.records))
        return Categories.name if classified else Entities.name if self.has_entities else NO_TASK

    def _is_multilabel(self, record: Record) -> bool:
        if scores := record.scores:
            return not _add_up_to_one(scores) and sum(score >= 0.5 for score in scores.values()) != 1
        return len(self.spellings.meaning(record.categories or ())) > 1

    def _check_spellings(self) -> None:
        known = set(map(label_key, self.file.known_labels))
        typos = {} if self.has_entities else dict(self.spellings.typos(known))
        for label, (record, line) in self._first.items():
            for name, spelling in self.spellings.meaning([label]).items():
                if name in typos:
                    message = f'the label "{name}" occurs once; did you mean "{typos[name]}"?'
                    self.file.refuse("typo", record, message)
                elif tidy(spelling) not in (name, *self._numbers):
                    self.file.note("spelling", line, f'the label "{tidy(spelling)}" is read as "{name}"')

    def cats(self, record: Record) -> dict[str, float]:
        """Return the record's categories as `Doc.cats` has them: empty if it is unlabelled."""
        if record.scores:
            return {self.spellings.name(label.value): score for label, score in record.scores.items()}
        if record.categories or (record.categories == [] and self.multilabel):
            names = self.spellings.meaning(record.categories)
            return {label: float(label in names) for label in self.labels}
        return {}


def _add_up_to_one(scores: dict[Label, float]) -> bool:
    return abs(sum(scores.values()) - 1) < 0.025  # they may have been rounded
