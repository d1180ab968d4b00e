"""Upper and lower case."""

from collections.abc import Callable, Iterator

from spacy.lang.lex_attrs import like_url
from spacy.util import registry

from finpuds.augment.engine.base import Augmenter, Editor, RandomStream, check_choice, check_pos
from finpuds.augment.engine.edits import Edit, respell
from finpuds.augment.engine.tokens import Tokens, tag_ahead


def match_case(new: str, old: str) -> str:
    """Return `new` in capitals, or with a capital first, if `old` is written so."""
    if len(old) > 1 and old.isupper():
        return new.upper()
    return new[:1].upper() + new[1:] if old[:1].isupper() else new


_STYLES: dict[str, Callable[[str, RandomStream], str]] = {
    "lower": lambda word, rng: word.lower(),
    "upper": lambda word, rng: word.upper(),
    "title": lambda word, rng: word.capitalize() if word.isupper() else word[0].upper() + word[1:],
    "sentence": lambda word, rng: word.lower(),  # but for each sentence's first word
    "random": lambda word, rng: "".join([c.upper() if rng.random() < 0.5 else c.lower() for c in word]),
}


@registry.augmenters("finpuds.case.v1")
def case(
    *,
    level: float = 0.1,
    seed: int = 0,
    style: str = "lower",
    entities: bool = True,
    pos: list[str] | None = None,
    tagger: str | None = None,
) -> Augmenter:
    """Change the case of words.

    Args:
        level: The chance for each word.
        seed: Seeds the random stream.
        style: "lower", "upper", "title", "random", or "sentence" for a capital only where a sentence begins,
            as phones type it.
        entities: Whether words in entities and spans may change.
        pos: Only words with these parts of speech, such as "NOUN".
        tagger: The spaCy pipeline that tags texts with no tags of their own; by default the language's medium
            one.

    >>> case(level=1.0, style="sentence").sample("Søren bor på Ærø. Anna bor i USA")
    ['Søren bor på ærø. Anna bor i usa']
    """
    check_choice("style", style, _STYLES)
    check_pos(pos)
    recase = _STYLES[style]

    def propose(tokens: Tokens, rng: RandomStream) -> Iterator[Edit]:
        words = tokens.words
        hits = rng.hits(len(words), level)
        if pos is not None and hits:
            tags = tokens.pos(tagger)
            hits = [i for i in hits if tags[i] in pos]
        for i in hits:
            new = recase(words[i], rng)
            if style == "sentence" and _opens_sentence(tokens, i):
                new = new.capitalize()
            if (
                new != words[i]
                and (tokens.is_word(i) or _is_code(tokens, i))
                and (entities or not tokens.in_span(i))
            ):
                yield respell(i, new)

    study = None if pos is None else lambda texts: tag_ahead(texts, tagger, pos_only=True)
    return Editor(propose, level=level, seed=seed, study=study)


def _opens_sentence(tokens: Tokens, i: int) -> bool:
    """Say whether a phone would begin token `i` with a capital: first in the text, or after a full stop."""
    before = next((word for word in tokens.words[max(i - 3, 0) : i][::-1] if word.strip(' "«»“”„(-–')), ".")
    return not before.strip(".!?\n")


def _is_code(tokens: Tokens, i: int) -> bool:
    """Say whether a token is like "TV2" or "B.T.", whose case may change, unlike that of a link."""
    word = tokens.words[i]
    return word[0] not in "@#:;=" and "@" not in word and not like_url(word.lower()) and not tokens.is_tag(i)
