"""Augmenters that add labelled sentences from outside the corpus, where others make copies."""

from collections.abc import Sequence

from finpuds.augment.engine.base import Augmenter, RandomStream, check_count, check_level
from finpuds.augment.engine.tokens import Tokens


class Mixer(Augmenter):
    """Follows the corpus's texts with new sentences, in at most `size` draws in one pass over it.

    `level` is the chance of a draw for each of a text's `chances`. `noise` is run on each new sentence.
    """

    def __init__(self, name: str, level: float, seed: int, size: int, noise: Augmenter | None = None) -> None:
        super().__init__(name, seed, [noise] if noise else [])
        check_level(level)
        check_count("size", size)
        self.level, self.size, self.studies = level, size, True
        self._chances = self._draws = 0
        self._longest: list[str] = []

    def chances(self, tokens: Tokens) -> int:
        """Return how many times a text may be followed by a draw."""
        raise NotImplementedError

    def draw(self, like: Tokens, rng: RandomStream) -> list[Tokens]:
        """Return a new sentence, or a pair that belongs together, with labels such as those of `like`."""
        raise NotImplementedError

    def study(self, texts: Sequence[Tokens]) -> None:
        self._chances += sum(map(self.chances, texts))

    def conclude(self) -> None:
        """The noise has not seen the corpus, so it has nothing to report."""

    def variants(self, tokens: Tokens, rng: RandomStream) -> list[Tokens]:
        if tokens.source.is_added:
            return [tokens]
        # Nothing tells an augmenter that a new epoch has begun, but the longest text comes round again.
        words = tokens.source.words
        if len(words) > len(self._longest):
            self._longest = words
        elif words == self._longest and words is not self._longest:
            self._longest, self._draws = words, 0
        level = min(self.level, self.size / self._chances) if self._chances else self.level
        draws = (
            min(len(rng.hits(self.chances(tokens), level)), left) if (left := self.size - self._draws) else 0
        )
        self._draws += draws
        found = [tokens]
        for _ in range(draws):
            for sentence in self.draw(tokens, rng):
                sentence.source.is_added = True
                found += self.steps[0].variants(sentence, rng) if self.steps else [sentence]
        return found
