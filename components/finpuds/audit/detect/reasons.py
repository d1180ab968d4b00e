"""Why a span is suspected, in plain words."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from finpuds.audit.findings import Kind, Mention, Sentence


def place(sentence: Sentence, seen_from: Sentence) -> str:
    return f"line {sentence.line}" + ("" if sentence.file == seen_from.file else f" of {sentence.file}")


def percent(chance: float) -> str:
    return f"{min(chance, 0.99):.0%}"


class Usage:
    """How each mention is labelled across the corpus, whatever its case."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.labels: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self.outside: Counter[str] = Counter()
        for sentence in sentences:
            words = [word.casefold() for word in sentence.words]
            self.outside.update(words)
            for mention in sentence.given:
                self.labels[" ".join(words[mention.start : mention.end])][mention.label] += 1
                self.outside.subtract(words[mention.start : mention.end])

    def reason(
        self,
        sentence: Sentence,
        kind: Kind,
        given: Sequence[Mention],
        suggested: Sequence[Mention],
        sure: float,
    ) -> str:
        """`sure` is how much of the evidence is for the suggestion."""
        mention = (suggested or given)[0]
        text = " ".join(sentence.words[mention.start : mention.end])
        uses = self.labels[text.casefold()]
        others = uses[mention.label] if suggested else self.outside[text.casefold()]
        places = f"{others:,} other place{'s' * (others != 1)}"
        if kind == Kind.BOUNDARY:
            reading = " and ".join(f'"{" ".join(sentence.words[m.start : m.end])}"' for m in suggested)
            elsewhere = f'; "{text}" is {mention.label} in {places}' if others else ""
            return f"the model reads the words as {reading} ({percent(sure)}){elsewhere}"
        here = f"labelled {given[0].label} here" if given else "not labelled here"
        alike = (uses[given[0].label] if given else self.outside[text.casefold()]) - 1
        if others > max(alike, 0):
            also = f" and in {alike:,} more" if alike > 0 else ""
            return f"{here}{also}, {mention.label if suggested else 'not labelled'} in {places}"
        return f"{here}, but it reads as {mention.label if suggested else 'no entity'} ({percent(sure)})"
