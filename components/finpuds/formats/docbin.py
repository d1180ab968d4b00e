"""spaCy's DocBin. A Doc's "line" is its number from 1, unless it remembers an earlier file."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import srsly
from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from finpuds.errors import input_error
from finpuds.formats import limits
from finpuds.formats.docs import sentences_of, set_entities
from finpuds.formats.input_file import DOCBIN
from finpuds.formats.inventory import Inventory
from finpuds.formats.languages import AnyLanguage
from finpuds.formats.layout import FileLayout, Label, Record, Relabelling
from finpuds.formats.provenance import SOURCE, source, token_data
from finpuds.tasks import Categories, schemes
from finpuds.tasks.tags import BEGIN, INSIDE, OUTSIDE, UNKNOWN

_ENTITY_ATTRIBUTES: list[int | str] = ["ENT_IOB", "ENT_TYPE", "ENT_KB_ID", "ENT_ID"]


def is_docbin(path: Path) -> bool:
    return path.suffix.lower() == DOCBIN and not path.is_dir()


def write_docbin(docs: Iterable[Doc], out: Path) -> None:
    # DocBin would make a packer for each Doc's user data, and making one searches all installed packages.
    docbin, pack = DocBin(), srsly.msgpack.Packer(use_bin_type=True).pack
    for doc in docs:
        docbin.add(doc)
        docbin.user_data.append(pack(doc.user_data))
    docbin.store_user_data = True
    docbin.to_disk(out)


def read_docbin(path: Path, vocab: Vocab) -> Iterator[Doc]:
    """Yield the Docs as they are, with none of the checks for a user's file."""
    unpacker = srsly.msgpack.Unpacker(raw=False, use_list=False, max_buffer_size=1 << 30)
    try:
        docbin = DocBin().from_disk(path)
        user_data, docbin.user_data = docbin.user_data, []
        for doc, packed in zip(docbin.get_docs(vocab), user_data, strict=True):
            if packed:
                unpacker.feed(packed)
                doc.user_data.update(unpacker.unpack())
            yield doc
    except (ValueError, LookupError, TypeError, AssertionError) as error:
        raise input_error(path, None, f"this is not a spaCy DocBin, or it is damaged ({error})") from None


def _check_unpacked_size(path: Path) -> None:
    limits.check_file(path)
    unpacker, size = zlib.decompressobj(), 0
    with path.open("rb") as file, suppress(zlib.error):  # DocBin will report that
        while block := file.read(1 << 16):
            limits.check_unpacked(size := size + len(unpacker.decompress(block)), path)


class DocBinFile(FileLayout):
    title = "a DocBin"

    def recognises(self) -> bool:
        return self.file.suffix == DOCBIN

    def _docs(self, vocab: Vocab) -> Iterator[Doc]:
        """Yield the Docs with only the labels that the options choose."""
        choice, key = self.options.label_column, self.options.span_group
        for line, doc in enumerate(read_docbin(self.path, vocab), 1):
            if key and key in doc.spans:
                try:
                    doc.set_ents(list(set(doc.spans.pop(key))))
                except ValueError:
                    message = f'spans of the group "{key}" overlap, so they cannot be read as entities'
                    raise input_error(self.path, line, message) from None
            elif key or choice == "cats":
                set_entities(doc, [], UNKNOWN)
            if key or choice == "ents":
                doc.cats = {}
            if doc.cats and doc.to_array("ENT_TYPE").any():
                message = "the Doc has both categories and entities; choose with --label-column cats or ents"
                raise input_error(self.path, line, message)
            yield doc

    def records(self) -> Iterator[Record]:
        _check_unpacked_size(self.path)
        for line, doc in enumerate(self._docs(Vocab()), 1):
            record = Record(line, sentences=sentences_of(doc, line), annotator=source(doc).annotator)
            record.scores = {Label(name): float(x) for name, x in doc.cats.items() if x is not None} or None
            record.span_groups = {name: [] for name in doc.spans}  # `docs` takes them from the Doc
            for sentence in record.sentences:
                sentence.tags, sentence.columns = None if doc.cats else sentence.tags, {}
            yield record

    def docs(self, inventory: Inventory, nlp: AnyLanguage) -> Iterator[Doc]:
        name = inventory.spellings.name
        for index, (doc, record) in enumerate(zip(self._docs(nlp.vocab), inventory.records, strict=True)):
            doc.cats = inventory.cats(record)
            if any(name(kind) != kind for sentence in record.sentences for *_, kind in sentence.entities):
                for token in doc:
                    token.ent_type_ = token.ent_type_ and name(token.ent_type_)
            doc.user_data.setdefault(SOURCE, {"file": str(self.path), "document": index, "line": index + 1})
            yield doc

    def write_back(self, edits: list[Relabelling], out: Path) -> None:
        docs = list(read_docbin(self.path, Vocab()))
        for edit in edits:
            doc, key = docs[edit.record.line - 1], self.options.span_group
            if edit.inventory.task == Categories.name:
                doc.cats = edit.scores(doc.cats or dict.fromkeys(edit.inventory.labels, 0.0))
            elif key:  # the Doc's own entities stay
                own_entities: Any = doc.to_array(_ENTITY_ATTRIBUTES)
                doc.set_ents(list(set(doc.spans.get(key, ()))))
                doc.spans[key] = _retag(doc, edit).ents
                doc.from_array(_ENTITY_ATTRIBUTES, own_entities)
            else:
                _retag(doc, edit)
        write_docbin(docs, out)


def _retag(doc: Doc, edit: Relabelling) -> Doc:
    array: Any = doc.to_array(_ENTITY_ATTRIBUTES)
    for sentence, i, tag in edit.tags():
        prefix, kind = schemes.split_tag(tag)
        place = {"B": BEGIN, "I": INSIDE, "O": OUTSIDE}[prefix]
        array[sentence.place + i] = place, doc.vocab.strings.add(kind), 0, 0
    if stored := token_data(doc):
        stored["invalid"] = [
            (start, end, raw)
            for start, end, raw in stored["invalid"]
            if not any(c.start < doc[start:end].end_char and doc[start].idx < c.end for c in edit.corrections)
        ]
    return doc.from_array(_ENTITY_ATTRIBUTES, array)
