"""Tweet cleaning. It is part of the tokenizer, so a saved pipeline cleans as its training did."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import regex
import spacy
from spacy.language import Language, create_tokenizer
from spacy.tokens import Doc

_NOISE = regex.compile(r"(?:https?://|www\.)\S+|\[link\]|(?<!\w)@\w+|#\w+|\p{P}")


def clean_tweet(text: str) -> str:
    """Lower-case the text, and remove links, @mentions, hashtags and punctuation. Emoji stay."""
    return " ".join(_NOISE.sub(" ", unicodedata.normalize("NFC", text).lower()).split())


class CleaningTokenizer:
    def __init__(self, tokenizer: Any) -> None:
        self.tokenizer = tokenizer

    def __call__(self, text: str) -> Doc:
        # spaCy's textcat gives a Doc with no token zeros or probabilities, depending on its batch.
        doc: Doc = self.tokenizer(clean_tweet(text) or " ")
        return doc

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        return map(self, texts)

    def __getattr__(self, name: str) -> Any:
        """Saving and loading are the wrapped tokenizer's."""
        if name == "tokenizer" or name.startswith("__"):
            raise AttributeError(name)
        return getattr(self.tokenizer, name)


@spacy.registry.tokenizers("finpuds.CleaningTokenizer.v1")
def cleaning_tokenizer() -> Callable[[Language], CleaningTokenizer]:
    """For `[nlp.tokenizer]`: the language's own tokenizer, on the text as `clean_tweet` leaves it.

    >>> cleaning_tokenizer()(spacy.blank("da"))("@anna SÅ godt!!! #sommer").text
    'så godt'
    """
    return lambda nlp: CleaningTokenizer(create_tokenizer()(nlp))
