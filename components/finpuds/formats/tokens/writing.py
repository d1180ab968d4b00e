"""Docs become lines: CoNLL, CoNLL-U or plain text. What a format has no room for is added to `lost`."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from spacy.tokens import Doc

from finpuds.errors import FinpudsError
from finpuds.formats.docs import sentences_of
from finpuds.formats.provenance import TOKENS, source
from finpuds.formats.records import Row, TaggedSentence
from finpuds.formats.tables.values import cell_text
from finpuds.formats.token_attributes import ATTRIBUTES
from finpuds.formats.tokens.conllu import COLUMNS, ENTITY_KEY, EXTRA_LINES, NO_SPACE
from finpuds.formats.tokens.sentences import COMMENTED_VALUE, DOCUMENT_START

_BREAKS_A_LINE = re.compile("[\t\r\n\0]|^[ \ufeff]| $")


def _cannot_hold(what: str, doc: Doc, out: Path) -> FinpudsError:
    origin = source(doc)
    where = f" (from {origin.file}, line {origin.line})" if origin.file else ""
    return FinpudsError(f"{out.name} cannot hold {what}{where}; write .jsonl, .csv or .spacy instead")


def _visible(sentence: TaggedSentence, doc: Doc, out: Path, lost: set[str]) -> dict[int, str]:
    """Return the tag of each token by its index, but for those of white space, which a line cannot show."""
    tags, begin_next = {}, False
    for i, (word, tag) in enumerate(zip(sentence.words, sentence.all_tags(), strict=True)):
        if not word.strip(" \t\r\n"):
            begin_next = begin_next or (tag or "").startswith("B-")
            lost.add("tokens of white space")
        elif _BREAKS_A_LINE.search(word) or (word[0] in "-#Dd" and DOCUMENT_START.match(word)):
            raise _cannot_hold(f"the token {word!r}", doc, out)
        else:
            tags[i], begin_next = (
                f"B{tag[1:]}" if tag and begin_next and tag[:2] == "I-" else tag or "_",
                False,
            )
    return tags


def _cell(value: object) -> str:
    return " ".join(cell_text(value).split()) or "_"


def _conll(sentence: TaggedSentence, tags: dict[int, str], others: list[str]) -> Iterator[str]:
    columns = [sentence.columns.get(name) or [None] * len(sentence.words) for name in others]
    for i, tag in tags.items():
        yield "\t".join([sentence.words[i], *(_cell(column[i]) for column in columns), tag])


def _conllu(sentence: TaggedSentence, tags: dict[int, str], values: Row, doc: Doc) -> Iterator[str]:
    tokens = {i: doc[sentence.place + i] for i in tags}
    spaces = {i: bool(x.whitespace_) or x.i + 1 == len(doc) or x.nbor().is_space for i, x in tokens.items()}
    text = values.pop("original text", "".join(sentence.words[i] + " " * spaces[i] for i in tags))
    yield from (f"# {key} = {' '.join(cell_text(x).split())}" for key, x in (values | {"text": text}).items())
    numbers = {str(i + 1): number for number, i in enumerate(tags, 1)}
    for number, (i, tag) in enumerate(tags.items(), 1):
        row = {name: column[i] for name, column in sentence.columns.items()}
        yield from filter(None, [row.get(EXTRA_LINES)])
        misc = [ENTITY_KEY + tag] * bool(sentence.tags) + [NO_SPACE] * (not spaces[i])
        row["head"] = numbers.get(str(row.get("head")), row.get("head"))
        row["misc"] = "|".join(filter(None, [*misc, cell_text(row.get("misc"))]))
        yield "\t".join([str(number), sentence.words[i], *(_cell(row.get(name)) for name in COLUMNS)])


def write_lines(docs: Iterable[Doc], out: Path, lost: set[str]) -> None:
    """CoNLL often goes by .txt, so that is CoNLL if there are tags, and else has a text on each line."""
    docs, universal = list(docs), out.suffix.lower() == ".conllu"
    has_tags = any(len(doc) and doc.has_annotation("ENT_IOB") for doc in docs)
    for doc in docs:
        if doc.cats or (any(doc.spans.values()) and not has_tags):
            raise _cannot_hold("text categories" if doc.cats else "span groups, the only labels", doc, out)
        lost.update(["span groups"] * any(doc.spans.values()), ["annotators"] * bool(source(doc).annotator))
    if out.suffix.lower() == ".txt" and not has_tags:
        for doc in docs:
            if "\n" in doc.text or "\r" in doc.text:
                raise _cannot_hold("a text with a line break", doc, out)
            lost.update(f'"{name}"' for name in source(doc).columns)
            lost.update(["tokens"] * (TOKENS in doc.user_data))
        lines = [doc.text for doc in docs]
    else:
        lines = list(_token_lines(docs, out, lost, universal))
    out.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8", newline="")


def _token_lines(docs: list[Doc], out: Path, lost: set[str], universal: bool) -> Iterator[str]:
    split = [(doc, source(doc), sentences_of(doc)) for doc in docs]
    has_documents = any(sentences[1:] or origin.is_document for _, origin, sentences in split)
    names = dict.fromkeys(
        name for *_, sentences in split for sentence in sentences for name in sentence.columns
    )
    universal_names = {*COLUMNS, EXTRA_LINES}
    others = [name for name in names if name not in {*universal_names, *ATTRIBUTES}]
    lost.update(f'"{name}"' for name in names if name not in (universal_names if universal else others))
    for doc, origin, sentences in split:
        if has_documents and not (universal and "newdoc id" in origin.columns):
            yield "# newdoc" if universal else "\t".join(["-DOCSTART-", *["-X-"] * len(others), "O\n"])
        for sentence in sentences:
            tags, values = (
                _visible(sentence, doc, out, lost),
                {**(sentence.values if sentence.place else origin.columns)},
            )
            held = {key: x for key, x in values.items() if universal and COMMENTED_VALUE.match(f"# {key} =")}
            lost.update(f'"{key}"' for key in values.keys() - held.keys())
            lost.update(
                ["the spacing between tokens"] * (not universal and not all((sentence.spaces or [])[:-1]))
            )
            if universal and "|" in "".join(tags.values()):
                raise _cannot_hold("a tag with a | in it", doc, out)
            yield from _conllu(sentence, tags, held, doc) if universal else _conll(sentence, tags, others)
            yield ""
