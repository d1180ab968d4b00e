"""The word lists with which an encoder proofreads, which are saved with its pipeline."""

from typing import TYPE_CHECKING, Self

import srsly

if TYPE_CHECKING:
    from finpuds.lexicon import Proofreader


class Proofreaders:
    """A proofreader for each language that has been read. The lexicon is imported only when one is needed."""

    def __init__(self) -> None:
        self.by_language: dict[str, Proofreader] = {}

    def of(self, lang: str) -> "Proofreader":
        if lang not in self.by_language:
            from finpuds.lexicon import load_proofreader

            self.by_language[lang] = load_proofreader(lang)
        return self.by_language[lang]

    def to_bytes(self) -> bytes:
        return bytes(srsly.msgpack_dumps({lang: own.to_bytes() for lang, own in self.by_language.items()}))

    def from_bytes(self, stored: bytes) -> Self:
        for lang, lists in srsly.msgpack_loads(stored).items():
            from finpuds.lexicon import Proofreader

            self.by_language[lang] = Proofreader.from_bytes(lists)
            self.by_language[lang].text("a")  # builds its index now, and not at the first text
        return self
