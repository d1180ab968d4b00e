"""spaCy's trained pipelines, which give tags, lemmas and vectors."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from finpuds.errors import FinpudsError

if TYPE_CHECKING:
    from spacy.language import Language

_TRAINED_ON_WEB = {"en", "zh"}
_TRAINED_ON_NEWS = set("ca da de el es fi fr hr it ja ko lt mk nb nl pl pt ro ru sl sv uk".split())  # noqa: SIM905


def default_pipeline(lang: str) -> str:
    """Return the name of spaCy's medium pipeline for a language: the smallest that has vectors."""
    if lang not in _TRAINED_ON_WEB | _TRAINED_ON_NEWS:
        raise FinpudsError(
            f'spaCy has no trained pipeline for the language "{lang}"; '
            "set `tagger` to the name or folder of one that tags parts of speech"
        )
    return f"{lang}_core_{'web' if lang in _TRAINED_ON_WEB else 'news'}_md"


def load_pipeline(name: str | Path, *, exclude: Iterable[str] = ()) -> "Language":
    """Return an installed or saved pipeline. It is loaded once and shared, so do not change it."""
    return _load(str(name), frozenset(exclude))


@cache
def _load(name: str, exclude: frozenset[str]) -> "Language":
    import spacy

    if not (spacy.util.is_package(name) or Path(name, "config.cfg").is_file()):
        if name.isidentifier():
            raise FinpudsError(
                f'the spaCy pipeline "{name}" is not installed; run: python -m spacy download {name}'
            )
        raise FinpudsError(f'"{name}" is neither an installed spaCy pipeline nor a folder with a config.cfg')
    return spacy.load(name, exclude=exclude)
