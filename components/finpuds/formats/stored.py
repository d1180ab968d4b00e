"""A DocBin as a dataset. A Doc's "line" is its number from 1, unless it remembers an earlier file."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import starmap
from pathlib import Path
from typing import Any

from spacy.tokens import Doc
from spacy.vocab import Vocab

from finpuds.errors import input_error
from finpuds.formats.building import BEGIN, INSIDE, MISSING, OUTSIDE, set_categories, set_entities
from finpuds.formats.corrections import blaming, corrected_categories, corrected_tags
from finpuds.formats.docbin import read_docbin, write_docbin
from finpuds.formats.provenance import SOURCE, token_data
from finpuds.formats.records import Correction, ReadOptions, Record
from finpuds.formats.survey import Survey
from finpuds.formats.views import add_categories, has_entities, sentences_of
from finpuds.tasks.schemes import split_tag


@dataclass(frozen=True)
class StoredDocs:
    path: Path
    vocab: Vocab
    columns: ReadOptions

    def __iter__(self) -> Iterator[Record]:
        choice = self.columns.label_column
        for line, doc in enumerate(read_docbin(self.path, self.vocab), 1):
            if doc.cats and has_entities(doc) and choice not in ("cats", "ents"):
                message = "the Doc has both categories and entities; choose with --label-column cats or ents"
                raise input_error(self.path, line, message)
            use_cats = choice == "cats" or (bool(doc.cats) and choice != "ents")
            record = Record(line, sentences=sentences_of(doc, line, tags=not use_cats))
            yield add_categories(record, doc) if use_cats else record

    def docs(self, survey: Survey) -> Iterator[Doc]:
        """Yield the Docs with the survey's task and names for labels, and with a source."""
        for index, doc in enumerate(read_docbin(self.path, self.vocab)):
            set_categories(doc, add_categories(Record(index + 1), doc), survey)
            if survey.task == "categories" and has_entities(doc):
                set_entities(doc, [], MISSING)
            elif survey.spellings.has_variants:
                for token in doc:
                    token.ent_type_ = token.ent_type_ and survey.spellings.name(token.ent_type_)
            doc.user_data.setdefault(SOURCE, {"file": str(self.path), "document": index, "line": index + 1})
            yield doc

    def patch(self, corrections: Mapping[int, list[Correction]], survey: Survey, out: Path) -> None:
        """Copy the file with the corrections made in the Docs that they are keyed by."""
        correct = _correct_entities if survey.task == "entities" else _correct_categories

        def corrected(index: int, doc: Doc) -> Doc:
            if index in corrections:
                with blaming(self.path, index + 1):
                    correct(doc, corrections[index], survey)
            return doc

        write_docbin(starmap(corrected, enumerate(read_docbin(self.path, self.vocab))), out)


def _correct_categories(doc: Doc, corrections: list[Correction], survey: Survey) -> None:
    labels = corrected_categories(corrections, survey)
    keys = {survey.spellings.name(key): key for key in doc.cats or survey.labels}
    keys |= {label: label for label in sorted(labels - keys.keys())}
    doc.cats = {key: float(name in labels) for name, key in keys.items()}


def _correct_entities(doc: Doc, corrections: list[Correction], survey: Survey) -> None:
    attributes: list[int | str] = ["ENT_IOB", "ENT_TYPE", "ENT_KB_ID", "ENT_ID"]
    array: Any = doc.to_array(attributes)
    for sentence, new in corrected_tags(Record(0, sentences=sentences_of(doc)), corrections, survey):
        for i, (old, tag) in enumerate(zip(sentence.all_tags(), new, strict=True), sentence.row):
            if tag != old:
                prefix, kind = split_tag(tag)
                array[i] = {"B": BEGIN, "I": INSIDE, "O": OUTSIDE}[prefix], doc.vocab.strings.add(kind), 0, 0
    doc.from_array(attributes, array)
    if stored := token_data(doc):
        stored["invalid"] = [
            (start, end, raw)
            for start, end, raw in stored["invalid"]
            if not any(c.start < doc[start:end].end_char and doc[start].idx < c.end for c in corrections)
        ]
