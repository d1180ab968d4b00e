"""Docs become lines: CoNLL, CoNLL-U or plain text. What a format has no room for is added to `lost`."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from spacy.tokens import Doc

from finpuds.errors import FinpudsError
from finpuds.formats.docs import sentences_of
from finpuds.formats.provenance import source
from finpuds.formats.records import TaggedSentence
from finpuds.formats.tables.values import cell_text
from finpuds.formats.token_attributes import ATTRIBUTES
from finpuds.formats.tokens.conllu import COLUMNS, ENTITY_KEY, EXTRA_LINES, NO_SPACE
from finpuds.formats.tokens.sentences import COMMENTED_VALUE, DOCUMENT_START

_BREAKS_A_LINE = re.compile("[\t\r\n\0]|^[ \ufeff]| $")


def _cell(value: object) -> str:
    return " ".join(cell_text(value).split()) or "_"


class LineWriter:
    def __init__(self, docs: Iterable[Doc], out: Path, lost: set[str]) -> None:
        self._docs, self._out, self._lost = [(doc, sentences_of(doc)) for doc in docs], out, lost
        self._has_documents = any(own[1:] or source(doc).is_document for doc, own in self._docs)
        self._columns = dict.fromkeys(name for _, own in self._docs for x in own for name in x.columns)

    def write(self) -> None:
        """CoNLL often goes by .txt, so that is CoNLL if there are tags, and else has a text on each line."""
        has_ents = any(doc.ents for doc, _ in self._docs)
        for doc, _ in self._docs:
            if doc.cats or (any(doc.spans.values()) and not has_ents):
                raise self._cannot_hold(
                    "text categories" if doc.cats else "span groups, its only labels", doc
                )
            self._lost.update(f'the span group "{name}"' for name in doc.spans)
            self._lost.update(["annotators"] if source(doc).annotator else [])
        is_plain = not any(sentence.tags for _, own in self._docs for sentence in own)
        kinds = {".conllu": self._conllu, ".txt": self._plain if is_plain else self._conll}
        lines = kinds.get(self._out.suffix.lower(), self._conll)()
        self._out.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="")

    def _cannot_hold(self, what: str, doc: Doc) -> FinpudsError:
        origin = source(doc)
        where = f" (from {origin.file}, line {origin.line})" if origin.file else ""
        return FinpudsError(
            f"{self._out.name} cannot hold {what}{where}; write .jsonl, .csv or .spacy instead"
        )

    def _lose(self, names: Iterable[str]) -> None:
        self._lost.update(f'"{name}"' for name in names)

    def _visible(self, sentence: TaggedSentence, doc: Doc) -> dict[int, str]:
        """Return the tag of each token by its index, but for those of white space, which a line cannot show."""
        tags, begin_next = {}, False
        for i, (word, tag) in enumerate(zip(sentence.words, sentence.all_tags(), strict=True)):
            if not word.strip(" \t\r\n"):
                begin_next = begin_next or (tag or "").startswith("B-")
                self._lost.add("tokens of white space")
                continue
            if _BREAKS_A_LINE.search(word) or (word[0] in "-#Dd" and DOCUMENT_START.match(word)):
                raise self._cannot_hold(f"the token {word!r}", doc)
            tags[i] = f"B{tag[1:]}" if tag and begin_next and tag.startswith("I-") else tag or "_"
            begin_next = False
        return tags

    def _plain(self) -> Iterator[str]:
        for doc, _ in self._docs:
            if "\n" in doc.text or "\r" in doc.text:
                raise self._cannot_hold("a text with a line break", doc)
            self._lose([*self._columns, *source(doc).columns])
            yield doc.text

    def _conll(self) -> Iterator[str]:
        """Its columns have no names, so those that mean nothing without one are left out."""
        others = [name for name in self._columns if name not in (*COLUMNS, EXTRA_LINES, *ATTRIBUTES)]
        self._lose(self._columns.keys() - others)
        for doc, sentences in self._docs:
            if self._has_documents:
                yield "\t".join(["-DOCSTART-", *["-X-"] * len(others), "O\n"])
            for sentence in sentences:
                self._lose([*source(doc).columns, *sentence.values])
                self._lost.update([] if all((sentence.spaces or [])[:-1]) else ["the spacing between tokens"])
                columns = [sentence.columns.get(name) or [None] * len(sentence.words) for name in others]
                for i, tag in self._visible(sentence, doc).items():
                    yield "\t".join([sentence.words[i], *(_cell(column[i]) for column in columns), tag])
                yield ""

    def _conllu(self) -> Iterator[str]:
        self._lose(self._columns.keys() - {*COLUMNS, EXTRA_LINES})
        for doc, sentences in self._docs:
            if self._has_documents and "newdoc id" not in source(doc).columns:
                yield "# newdoc"
            for sentence in sentences:
                yield from self._conllu_sentence(sentence, doc)

    def _conllu_sentence(self, sentence: TaggedSentence, doc: Doc) -> Iterator[str]:
        tags, values = (
            self._visible(sentence, doc),
            dict(sentence.values if sentence.place else source(doc).columns),
        )
        if "|" in "".join(tags.values()):
            raise self._cannot_hold("a tag with a | in it", doc)
        tokens = {i: doc[sentence.place + i] for i in tags}
        spaces = {
            i: bool(x.whitespace_) or x.i + 1 == len(doc) or x.nbor().text.isspace()
            for i, x in tokens.items()
        }
        text = "".join(sentence.words[i] + " " * spaces[i] for i in tags)
        values["text"] = values.pop("original text", None) or text
        comments = {key: f"# {key} = {_cell(value)}" for key, value in values.items() if cell_text(value)}
        self._lose(key for key, comment in comments.items() if not COMMENTED_VALUE.match(comment))
        yield from filter(COMMENTED_VALUE.match, comments.values())
        numbers = {str(i + 1): number for number, i in enumerate(tags, 1)}
        for i, tag in tags.items():
            row = {name: column[i] for name, column in sentence.columns.items()}
            misc = [
                sentence.tags and ENTITY_KEY + tag,
                not spaces[i] and NO_SPACE,
                cell_text(row.get("misc")),
            ]
            row["misc"] = "|".join(map(str, filter(None, misc)))
            row["head"] = numbers.get(str(row.get("head")), row.get("head"))
            yield from cell_text(row.get(EXTRA_LINES)).splitlines()
            yield "\t".join(
                [str(numbers[str(i + 1)]), sentence.words[i], *(_cell(row.get(x)) for x in COLUMNS)]
            )
        yield ""
