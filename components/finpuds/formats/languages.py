"""A language's tokenizer and vocabulary, which is all that reading a file needs."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any

from spacy.language import Language
from spacy.util import get_lang_class, registry
from spacy.vocab import Vocab, create_vocab

from finpuds.errors import FinpudsError


def blank(lang: str | None) -> Language:
    with _explained(lang):
        return get_lang_class(lang or "xx")()


class BareLanguage:
    """Stands in for a blank pipeline when reading. Making one of those imports every installed plug-in,
    transformers among them, and builds a tokenizer that a file with given tokens never uses."""

    def __init__(self, lang: str | None, vocab: Vocab | None = None) -> None:
        with _explained(lang):
            self._kind = get_lang_class(lang or "xx")
        self.Defaults = self._kind.Defaults
        self.vocab = create_vocab(self._kind.lang, self.Defaults) if vocab is None else vocab

    @cached_property
    def tokenizer(self) -> Any:
        with _explained(self._kind.lang):
            return registry.resolve({"make": self._kind.default_config["nlp"]["tokenizer"]})["make"](self)


AnyLanguage = Language | BareLanguage


@contextmanager
def _explained(lang: str | None) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        if error.name is None and "E048" not in str(error):  # a tokenizer's own package is missing
            raise FinpudsError(f'the language "{lang}": {error}') from None
        raise FinpudsError(f'spaCy has no language "{lang}"; give a code such as da, en or xx') from None
