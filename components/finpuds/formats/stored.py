"""A DocBin as a dataset. A Doc's "line" is its number from 1, unless it remembers an earlier file."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from spacy.tokens import Doc
from spacy.vocab import Vocab

from finpuds.errors import input_error
from finpuds.formats.building import MISSING, set_categories, set_entities
from finpuds.formats.docbin import read_docbin
from finpuds.formats.provenance import SOURCE
from finpuds.formats.records import Columns, Record
from finpuds.formats.survey import Survey
from finpuds.formats.views import add_categories, has_entities, sentences_of


@dataclass(frozen=True)
class StoredDocs:
    path: Path
    vocab: Vocab
    columns: Columns

    def __iter__(self) -> Iterator[Record]:
        choice = self.columns.label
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
