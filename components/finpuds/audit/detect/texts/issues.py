"""Suspected errors in text categories, single- or multi-label."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from scipy.special import logit

from finpuds.audit.choices import as_choices, as_columns, group_sums, one_hot, shares
from finpuds.audit.detect.duplicates import disputed_votes, with_votes
from finpuds.audit.detect.feedback import after_decisions
from finpuds.audit.detect.opinions import with_opinions
from finpuds.audit.detect.ranking import Labelling, Ranking
from finpuds.audit.detect.rare import rare_labels
from finpuds.audit.detect.reasons import percent, place
from finpuds.audit.detect.texts.blending import blend
from finpuds.audit.detect.texts.labels import category_mentions
from finpuds.audit.evidence import Evidence
from finpuds.audit.findings import Issue, Kind, Mention
from finpuds.tasks import Task

# As many issues are called likely as there are texts where another label is this much likelier.
# A text with several questions has as many chances of a false alarm, so the bar rises with their root.
LIKELY_ODDS = 4.0


def rank_texts(labelling: Labelling, evidence: Evidence) -> Ranking:
    units, task = labelling.units, labelling.units.task
    rare = _rare(labelling, evidence)
    best, shown = (_without(task, rare, labels) for labels in (labelling.best, labelling.shown))
    belief, weights = _belief(task, evidence, best)
    belief = shares(group_sums(belief, units.duplicates))
    votes = disputed_votes(best, labelling.decided, units.duplicates)
    # A soft label is satisfied by each answer as far as it is the likeliest.
    allowed = shown / shown.max(axis=-1, keepdims=True).clip(1e-30)
    support = with_votes(belief, (votes - best).clip(0))  # from all but the text's own label
    support = _learnt(support, allowed, best, labelling.decided, evidence.vectors)
    is_open = shown.any(axis=-1) & ~labelling.decided[:, None]
    scores = (_doubt(support, allowed) * is_open).max(axis=1)

    # All copies of a text get one answer, so that accepting their issues leaves them agreeing.
    agreed = np.where(votes.any(axis=-1, keepdims=True), with_votes(belief, votes), support)
    answers = one_hot(group_sums(agreed, units.duplicates).argmax(axis=-1), best.shape[-1])
    changes = is_open & ((allowed * answers).sum(axis=-1) < 0.5)
    suggested = as_columns(task, np.where(changes[..., None], answers, as_choices(task, units.given)))
    changed = np.flatnonzero(changes.any(axis=1))
    issues = _issues(labelling, changed, suggested, as_columns(task, support), scores)

    for_another, for_given = (support * (1 - allowed)).max(axis=-1), (support * allowed).sum(axis=-1)
    sure = changes & (for_another > LIKELY_ODDS * best.shape[1] ** 0.5 * for_given)
    likely = int(sure.any(axis=1).sum()) if evidence.trained else 0
    issues.sort(key=lambda issue: -issue.score)
    issues[:likely] = [replace(issue, likely=True) for issue in issues[:likely]]
    return Ranking(scores, issues, as_columns(task, belief), rare, weights)


def _doubt(support: np.ndarray, allowed: np.ndarray) -> np.ndarray:
    return np.asarray(
        (support * (1 - allowed)).sum(axis=-1, dtype="float64").clip(0, 1) * allowed.any(axis=-1)
    )


def _learnt(
    support: np.ndarray,
    allowed: np.ndarray,
    best: np.ndarray,
    decided: np.ndarray,
    vectors: np.ndarray | None,
) -> np.ndarray:
    """Move the support to or from each given label, by what the decisions on other texts have shown."""
    doubt, wrong = _doubt(support, allowed), best.argmax(axis=-1) != allowed.argmax(axis=-1)
    # A decided text teaches by the label that it was listed for, and by those that were changed.
    taught = decided[:, None] & allowed.any(axis=-1) & (wrong | (doubt == doubt.max(axis=1, keepdims=True)))
    learnt = after_decisions(doubt, support, allowed, wrong, taught, vectors)
    shift = np.exp(logit(learnt.clip(1e-9, 1 - 1e-9)) - logit(doubt.clip(1e-9, 1 - 1e-9)))
    return shares(support * (allowed + (1 - allowed) * shift[..., None]))


def _rare(labelling: Labelling, evidence: Evidence) -> dict[str, int]:
    if not evidence.trained:
        return {}
    task = labelling.units.task
    has = task.decode(labelling.best) == 1
    return rare_labels(
        labelling.sentences, task.labels, (evidence.probs * has).sum(axis=0) / has.sum(axis=0).clip(1)
    )


def _without(task: Task, rare: Iterable[str], labels: np.ndarray) -> np.ndarray:
    """Return the labels as choices, in which all that concerns the rare ones is unknown."""
    left_out, choices = np.isin(task.labels, list(rare)), as_choices(task, labels)
    if task.multilabel:
        return np.asarray(choices * ~left_out[:, None])
    return shares(choices * ~left_out * ~left_out[choices.argmax(axis=-1, keepdims=True)])


def _belief(task: Task, evidence: Evidence, given: np.ndarray) -> tuple[np.ndarray, dict[str, float]]:
    if not evidence.trained:
        return as_choices(task, evidence.probs), {}
    views = {"model": evidence.probs, **evidence.views}
    belief, weights = blend({name: as_choices(task, view) for name, view in views.items()}, given)
    opinions = (as_choices(task, opinion) for opinion in evidence.opinions.values())
    return with_opinions(belief, given, opinions), weights


def _issues(
    labelling: Labelling, numbers: np.ndarray, suggested: np.ndarray, probs: np.ndarray, scores: np.ndarray
) -> list[Issue]:
    units, sentences = labelling.units, labelling.sentences
    labelled = {
        (first, _names(sentence.given)): sentence
        for first, sentence in zip(units.duplicates[::-1].tolist(), reversed(sentences), strict=True)
    }
    column = {label: number for number, label in enumerate(units.task.labels)}
    issues = []
    for number in numbers.tolist():
        sentence = sentences[number]
        mentions = category_mentions(units.task, suggested[number : number + 1], len(sentence.words))
        if other := labelled.get((units.duplicates[number], _names(mentions))):
            kind = Kind.DUPLICATES
            reason = f"the same text at {place(other, sentence)} is labelled {_names(mentions)}"
        else:
            changed = {m.label: probs[number, column[m.label]] for m in set(mentions) ^ set(sentence.given)}
            readings = (
                f"{label} {percent(changed[label])}"
                for label in sorted(changed, key=lambda label: (-changed[label], label))
            )
            kind = Kind.WRONG_LABEL
            reason = f"labelled {_names(sentence.given)}, but the evidence gives {', '.join(readings)}"
        end = len(sentence.words)
        issues.append(Issue(number, 0, end, 0, kind, sentence.given, mentions, float(scores[number]), reason))
    return issues


def _names(mentions: Iterable[Mention]) -> str:
    return " and ".join(mention.label for mention in mentions) or "with nothing"
