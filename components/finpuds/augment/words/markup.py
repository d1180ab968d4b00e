"""What posts on the web have besides their words."""

from collections.abc import Iterator
from string import ascii_letters, digits

from spacy.util import registry

from finpuds.augment.engine.base import Augmenter, Editor, RandomStream
from finpuds.augment.engine.edits import Edit, insert
from finpuds.augment.engine.tokens import Tokens

_SYMBOLS = ("..", "...", "…", "👉", "👇", "👀", "🤔", "📰", "📢")  # none is for or against anything
_LINKS = ("https://t.co/", "https://bit.ly/")
_SHORTEST_TAG = 6  # letters; shorter words are seldom a text's topic


@registry.augmenters("finpuds.web_markup.v1")
def web_markup(*, level: float = 0.1, seed: int = 0) -> Augmenter:
    """End a text with a link, a hashtag of one of its words, a neutral emoji, or several of these.

    Args:
        level: The chance for each text.
        seed: Seeds the random stream.

    >>> web_markup(level=1.0).sample("Så er der sommerferie")
    ['Så er der sommerferie 📰 https://t.co/aVLGogGraJ']
    """

    def propose(tokens: Tokens, rng: RandomStream) -> Iterator[Edit]:
        if rng.random() >= level or not tokens.text.strip():
            return
        extras = [
            rng.pick(_SYMBOLS),
            "",
            rng.pick(_LINKS) + "".join(rng.choices(ascii_letters + digits, k=10)),
        ]
        topics = [
            word
            for i, word in enumerate(tokens.words)
            if len(word) >= _SHORTEST_TAG
            and word.isalpha()
            and word.islower()
            and not (tokens.in_span(i) or tokens.is_negation(i))
        ]
        if topics:
            extras[1] = f"#{max(topics, key=len)}"
        chosen = [extra for extra in extras if extra and rng.random() < 0.5]
        yield insert(len(tokens), " ".join(chosen or extras[-1:]))

    return Editor(propose, level=level, seed=seed)
