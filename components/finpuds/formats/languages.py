"""A language's tokenizer and vocabulary, which is all that reading a file needs."""

from typing import TYPE_CHECKING

from finpuds.errors import FinpudsError

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.vocab import Vocab


def blank(lang: str | None, vocab: "Vocab | bool" = True) -> "Language":
    from spacy.util import get_lang_class

    try:
        return get_lang_class(lang or "xx")(vocab)
    except ImportError as error:
        if error.name is None and "E048" not in str(error):  # a tokenizer's own package is missing
            raise FinpudsError(f'the language "{lang}": {error}') from None
        raise FinpudsError(f'spaCy has no language "{lang}"; give a code such as da, en or xx') from None
