"""The word lists with which an encoder proofreads, which are saved with its pipeline."""

from typing import TYPE_CHECKING, Self

import srsly

if TYPE_CHECKING:
    from finpuds.lexicon import Proofreader


class WordLists:
    """A proofreader for each language that has been read. The lexicon is imported only when one is needed."""

    def __init__(self) -> None:
        self.proofreaders: dict[str, Proofreader] = {}

    def proofreader(self, lang: str) -> "Proofreader":
        if lang not in self.proofreaders:
            from finpuds.lexicon import load_proofreader

            self.proofreaders[lang] = load_proofreader(lang)
        return self.proofreaders[lang]

    def to_bytes(self) -> bytes:
        return bytes(srsly.msgpack_dumps({lang: own.to_bytes() for lang, own in self.proofreaders.items()}))

    def from_bytes(self, stored: bytes) -> Self:
        for lang, lists in srsly.msgpack_loads(stored).items():
            from finpuds.lexicon import Proofreader

            self.proofreaders[lang] = Proofreader.from_bytes(lists)
            self.proofreaders[lang].text("a")  # builds its index now, and not at the first text
        return self
