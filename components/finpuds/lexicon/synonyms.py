"""Synonyms from DanNet, a WN-LMF wordnet or a plain table."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any
from xml.parsers.expat import ExpatError

from finpuds.errors import FinpudsError, input_error
from finpuds.lexicon.downloads import danlp_dannet, fetch_dannet

Sense = tuple[str, str, str]  # synset, part of speech, lemma

_TABLE_POS = ("NOUN", "VERB", "ADJ", "ADV", "PROPN", "INTJ")
_DANNET_POS = {"Noun": "NOUN", "Verb": "VERB", "Adjective": "ADJ"}
_LMF_POS = {"n": "NOUN", "v": "VERB", "a": "ADJ", "s": "ADJ", "r": "ADV"}


@dataclass(frozen=True)
class Synonyms:
    """`synsets(lemma, pos)` gives the lemmas of each of its senses. A wordnet lists rare senses as well."""

    synsets: Callable[[str, str], Sequence[Sequence[str]]]
    is_wordnet: bool

    def of(self, lemma: str, pos: str) -> tuple[str, ...]:
        others = (other for synset in self.synsets(lemma, pos) for other in synset)
        return tuple(dict.fromkeys(other for other in others if other.lower() != lemma.lower()))


def shipped_synonyms(lang: str) -> Path:
    """Return the table of common synonyms that comes with the package."""
    path = Path(__file__).with_name("data") / f"synonyms_{lang}.tsv"
    if not path.is_file():
        raise FinpudsError(
            f'no synonyms are shipped for the language "{lang}"; '
            'set `synonyms` to a table, a WN-LMF file or "wn:<lexicon>"'
        )
    return path


def load_synonyms(source: str | Path) -> Synonyms:
    """Return "dannet", "danlp", "wn:<lexicon>", a DanNet folder, a WN-LMF file or a table; loaded once."""
    return _load(source if isinstance(source, str) else str(source.absolute()))


@cache
def _load(source: str) -> Synonyms:
    if source.startswith("wn:"):
        return _installed_wordnet(source.removeprefix("wn:"))
    fetchers = {"dannet": fetch_dannet, "danlp": danlp_dannet}
    path = fetchers[source]() if source in fetchers else Path(source)
    if path.is_dir():
        return _index(path, _dannet_senses(path), is_wordnet=True)
    if not path.is_file():
        raise FinpudsError(
            f'there are no synonyms "{source}"; give "dannet", "danlp", "wn:<lexicon>", '
            "a folder of DanNet's CSV files, a WN-LMF file or a tab-separated table"
        )
    if {".xml", ".tar"} & set(path.suffixes):
        return _index(path, _lmf_senses(path), is_wordnet=True)
    return _index(path, _table_senses(path), is_wordnet=False)


def _index(path: Path, senses: Iterable[Sense], *, is_wordnet: bool) -> Synonyms:
    members: dict[tuple[str, str], list[str]] = defaultdict(list)
    for synset, pos, lemma in senses:
        members[synset, pos].append(lemma)
    groups: dict[tuple[str, str], list[list[str]]] = defaultdict(list)
    for (_, pos), lemmas in members.items():
        for lemma in lemmas:
            groups[lemma.lower(), pos].append(lemmas)
    if all(len(lemmas) < 2 for lemmas in members.values()):
        raise input_error(path, None, "there are no synonyms in it")
    return Synonyms(lambda lemma, pos: groups.get((lemma.lower(), pos), ()), is_wordnet)


def _table_senses(path: Path) -> Iterator[Sense]:
    try:
        text = unicodedata.normalize("NFC", path.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeDecodeError) as error:
        raise input_error(path, None, f"cannot be read as UTF-8 text: {error}") from None
    for number, line in enumerate(text.splitlines(), 1):
        cells = [cell.strip() for cell in line.split("\t") if cell.strip()]
        if not cells or cells[0].lstrip('"').startswith("#"):
            continue
        pos, *lemmas = cells
        if pos.upper() not in _TABLE_POS or len(lemmas) < 2:
            expected = f"a part of speech ({', '.join(_TABLE_POS)}) and two or more lemmas"
            raise input_error(path, number, f'expected {expected}, separated by tabs, but found "{line}"')
        yield from ((str(number), pos.upper(), lemma) for lemma in lemmas)


def _dannet_rows(path: Path, columns: int) -> Iterator[list[str]]:
    if not path.is_file():
        raise input_error(path, None, "is missing; a DanNet folder holds words.csv and wordsenses.csv")
    for number, line in enumerate(path.read_text(encoding="latin-1").split("\n"), 1):
        if "Ã" in line:
            raise input_error(path, number, "this looks like UTF-8, and DanNet's CSV files are Latin-1")
        if len(cells := line.split("@")) >= columns:
            yield cells[:columns]
        elif line.strip():
            raise input_error(path, number, f'expected {columns} columns separated by "@"')


def _dannet_senses(folder: Path) -> Iterator[Sense]:
    rows = _dannet_rows(folder / "words.csv", 3)
    words = {word: (_DANNET_POS[pos], form) for word, form, pos in rows if pos in _DANNET_POS}
    for _, word, synset, register in _dannet_rows(folder / "wordsenses.csv", 4):
        if word in words and not register:  # a register marks a sense as rare, old or slang
            yield synset, *words[word]


def _lmf_senses(path: Path) -> Iterator[Sense]:
    import wn.lmf
    import wn.project

    try:
        files = (package.resource_file() for package in wn.project.iterpackages(path))
        lexicons: list[Any] = [each for file in files for each in wn.lmf.load(file, None)["lexicons"]]
    except (wn.Error, ExpatError, AssertionError, OSError, EOFError) as error:
        raise input_error(path, None, f"cannot be read as a WN-LMF wordnet: {error}") from None
    for lexicon in lexicons:
        for entry in lexicon.get("entries", ()):
            lemma = entry.get("lemma") or {}
            if pos := _LMF_POS.get(lemma.get("partOfSpeech", "")):
                for sense in entry.get("senses", ()):
                    yield sense["synset"], pos, lemma["writtenForm"]


def _installed_wordnet(lexicon: str) -> Synonyms:
    import wn

    try:
        wordnet = wn.Wordnet(lexicon, expand="", normalizer=None, search_all_forms=False)
    except wn.Error:
        raise FinpudsError(f'wn has no lexicon "{lexicon}"; run: python -m wn download {lexicon}') from None

    @cache
    def synsets(lemma: str, pos: str) -> list[list[str]]:
        found = (synset for synset in wordnet.synsets(lemma) if _LMF_POS.get(synset.pos) == pos)
        return [list(map(str, synset.lemmas())) for synset in found]

    return Synonyms(synsets, is_wordnet=True)
