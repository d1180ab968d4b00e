"""Docs become lines: CoNLL, CoNLL-U or plain text."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from spacy.tokens import Doc

from finpuds.errors import FinpudsError
from finpuds.formats.conll import DOCUMENT_START
from finpuds.formats.conllu import ENTITY_KEY, NO_SPACE
from finpuds.formats.delimited import cell_text
from finpuds.formats.provenance import SOURCE, source
from finpuds.formats.records import Sentence
from finpuds.formats.views import sentences_of

_BREAKS_A_LINE = re.compile("[\t\r\n\0]|^[ \ufeff]| $")
_PLACEHOLDER = "\0\n"  # for a document's start, until we know whether the file needs to mark them


def _cannot_hold(what: str, doc: Doc, out: Path) -> FinpudsError:
    origin = source(doc)
    where = f" (from {origin.file}, line {origin.line})" if origin.file else ""
    return FinpudsError(f"{out.name} cannot hold {what}{where}; write .jsonl, .csv or .spacy instead")


def write_txt(docs: Iterable[Doc], out: Path) -> None:
    """Write entities as CoNLL, which often goes by .txt, and unlabelled texts one to a line."""
    docs = iter(docs)
    first = next(docs, None)
    docs = chain([] if first is None else [first], docs)
    if first is not None and len(first) and first.has_annotation("ENT_IOB"):
        write_tokens(docs, out, universal=False)
        return
    with out.open("w", encoding="utf-8", newline="") as file:
        for doc in docs:
            text = doc.text
            if doc.cats or doc.ents:
                raise _cannot_hold("labels", doc, out)
            if "\n" in text or "\r" in text:
                raise _cannot_hold("a text with a line break", doc, out)
            file.write(f"{text}\n")


def _visible(sentence: Sentence, doc: Doc, out: Path) -> Iterator[tuple[int, str]]:
    """Yield the index and tag of each token but those of white space, which a line cannot show."""
    begin_next = False
    for i, (word, tag) in enumerate(zip(sentence.words, sentence.all_tags(), strict=True)):
        if word.isspace() and not word.strip(" \t\r\n"):
            begin_next = begin_next or (tag or "").startswith("B-")
            continue
        if _BREAKS_A_LINE.search(word) or (word[0] in "-#Dd" and DOCUMENT_START.match(word)):
            raise _cannot_hold(f"the token {word!r}", doc, out)
        yield i, f"B{tag[1:]}" if tag and begin_next and tag.startswith("I-") else tag or "_"
        begin_next = False


def _cell(value: object) -> str:
    return " ".join(cell_text(value).split()) or "_"


def _conll(sentence: Sentence, doc: Doc, out: Path, others: list[str]) -> Iterator[str]:
    blank = [None] * len(sentence.words)
    columns = [sentence.columns.get(name, blank) for name in others]
    for i, tag in _visible(sentence, doc, out):
        yield "\t".join([sentence.words[i], *(_cell(column[i]) for column in columns), tag]) + "\n"


def _conllu(sentence: Sentence, doc: Doc, out: Path) -> Iterator[str]:
    visible = list(_visible(sentence, doc, out))
    numbers = {sentence.row + i: number for number, (i, _) in enumerate(visible, 1)}
    spaces = {i: bool(doc[i].whitespace_) or i + 1 == len(doc) or doc[i + 1].is_space for i in numbers}
    if visible:
        yield "# text = " + "".join(doc[i].text + " " * space for i, space in spaces.items()).strip() + "\n"
    for (i, number), (_, tag) in zip(numbers.items(), visible, strict=True):
        token = doc[i]
        if "|" in tag:
            raise _cannot_hold(f"the tag {tag}", doc, out)
        is_root = token.head.i == i
        head = (0 if is_root else numbers.get(token.head.i)) if token.dep else None
        relation = "root" if is_root and token.dep else token.dep_
        misc = [ENTITY_KEY + tag] * bool(sentence.tags) + [NO_SPACE] * (not spaces[i])
        cells = (token.lemma_, token.pos_, token.tag_, str(token.morph), head, relation, None, "|".join(misc))
        yield "\t".join([str(number), token.text, *map(_cell, cells)]) + "\n"


def write_tokens(docs: Iterable[Doc], out: Path, *, universal: bool) -> None:
    others: list[str] | None = None
    has_documents = False
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="", dir=out.parent) as body:
        for doc in docs:
            if doc.cats:
                raise _cannot_hold("text categories", doc, out)
            sentences = sentences_of(doc)
            has_documents |= len(sentences) > 1 or doc.user_data.get(SOURCE, {}).get("is_document", False)
            body.write(_PLACEHOLDER)
            for sentence in sentences:
                others = list(sentence.columns) if others is None else others
                body.write(
                    "".join(_conllu(sentence, doc, out) if universal else _conll(sentence, doc, out, others))
                )
                body.write("\n")
        marker = (
            "# newdoc\n" if universal else "\t".join(["-DOCSTART-", *["-X-"] * len(others or ()), "O\n\n"])
        )
        body.seek(0)
        with out.open("w", encoding="utf-8", newline="") as file:
            file.writelines(marker * has_documents if line == _PLACEHOLDER else line for line in body)
