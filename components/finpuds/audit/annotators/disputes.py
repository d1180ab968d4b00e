"""One issue for each text, or each stretch of its words, that its annotators label differently."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from finpuds.audit.annotators.consensus import Consensus
from finpuds.audit.detect.ranking import Labelling, Ranking
from finpuds.audit.findings import Issue, Kind, Mention, Sentence
from finpuds.audit.mentions import overlapping, within
from finpuds.audit.sentences import ToMentions
from finpuds.tasks.tags import MISSING

NAMES_SHOWN = 4


def with_disputes(
    ranking: Ranking, labelling: Labelling, consensus: Consensus, to_mentions: ToMentions
) -> Ranking:
    """Put the disputes in the place of the model's issues, wherever a text has more than one annotator."""
    units = labelling.units
    groups: defaultdict[int, list[int]] = defaultdict(list)
    for number in np.flatnonzero(consensus.shared).tolist():
        groups[consensus.first[number]].append(number)
    issues = [i for i in ranking.issues if not consensus.shared[i.sentence] or i.kind == Kind.INVALID]
    invalid = {issue.sentence for issue in issues}
    # The model only orders the labels that nobody disputes, below all that somebody does.
    scores = np.where(consensus.shared, ranking.scores / 100, ranking.scores)
    for first, numbers in groups.items():
        rows = units.rows_of(first)
        agreed = to_mentions(units.task, consensus.labels[rows], len(labelling.sentences[first].words))
        for issue in _disputes(labelling, numbers, agreed, consensus.certainty[rows]):
            dissenters = [issue.sentence, *issue.copies]
            scores[dissenters] = np.maximum(scores[dissenters], issue.score)
            if issue.sentence not in invalid:  # the issues of one sentence may not overlap
                issues.append(issue)
    return replace(ranking, scores=scores, issues=issues)


def _disputes(
    labelling: Labelling, numbers: list[int], agreed: tuple[Mention, ...], certainty: np.ndarray
) -> Iterator[Issue]:
    units, sentences = labelling.units, labelling.sentences
    readings = [set(agreed), *(set(sentences[number].given) for number in numbers)]
    for cluster in overlapping(set.union(*readings) - set.intersection(*readings)):
        start, end = cluster[0].start, max(mention.end for mention in cluster)
        rows = slice(start, end)  # a text's one row is the first of these
        if any(labelling.decided[units.rows_of(number)][rows].any() for number in numbers):
            continue
        voters = [n for n in numbers if (units.given[units.rows_of(n)][rows] != MISSING).all()]
        suggested = within(agreed, start, end)
        given = {number: within(sentences[number].given, start, end) for number in voters}
        if dissenters := [number for number in voters if given[number] != suggested]:
            score = float(certainty[rows].mean())
            reason = _votes([sentences[number] for number in voters], start, end)
            first, *others = dissenters
            yield Issue(
                first,
                start,
                end,
                0,
                Kind.DISPUTED,
                given[first],
                suggested,
                score,
                reason,
                score > 0.5,
                (*others,),
            )


def _votes(voters: Sequence[Sentence], start: int, end: int) -> str:
    names: defaultdict[str, list[str]] = defaultdict(list)
    for sentence in voters:
        parts = [
            m.label
            if (m.start, m.end) == (start, end)
            else f'{m.label} "{" ".join(sentence.words[m.start : m.end])}"'
            for m in within(sentence.given, start, end)
        ]
        names[" and ".join(parts) or "no label"].append(sentence.annotator)
    return "; ".join(
        f"{reading} by {', '.join(own) if len(own) <= NAMES_SHOWN else f'{len(own)} annotators'}"
        for reading, own in sorted(names.items(), key=lambda pair: -len(pair[1]))
    )
