"""Earlier decisions, found again by content in a new audit of data that may have changed."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from finpuds.audit.decisions.decisions import Decision, Site, sites_of, task_of, to_spans
from finpuds.audit.decisions.fingerprint import Span, digest
from finpuds.audit.findings import Findings, Issue, Kind, Mention, Sentence

EARLIER_REASON = "accepted in an earlier review"


def carry_over(findings: Findings, decisions: Sequence[Decision]) -> tuple[Findings, list[Site]]:
    """Return the findings as the decisions leave them, and the site of each remaining issue.

    Labels that a reviewer kept, or chose and applied, are not questioned again. An accepted change
    that is not in the data yet stays an issue, marked as accepted, whether or not it was raised anew.
    """
    sites = sites_of(findings)
    raised: defaultdict[int, list[int]] = defaultdict(list)
    for index, issue in enumerate(findings.issues):
        raised[issue.sentence].append(index)
    issues = dict(enumerate(findings.issues))
    accepted_at: dict[int, int] = {}
    unraised = len(issues)
    for number, standing in _locate(findings, decisions).items():
        for decision in standing:
            site = decision.site
            near = [index for index in raised[number] if index in issues and site.overlaps(sites[index])]
            if decision.verdict == "undecided":
                continue
            if decision.verdict == "reject" or not _is_untouched(findings, number, site):
                for index in near:
                    if set(sites[index].given) <= set(decision.chosen):
                        del issues[index]
                continue
            if decision.chosen == site.given and all(sites[index].kind != Kind.INVALID for index in near):
                continue  # the tags have been repaired
            anew = findings.issues[near[0]] if near else None
            if restored := _restore(findings, number, decision, anew):
                for index in near:
                    del issues[index]
                rank = near[0] if near else (unraised := unraised + 1)
                issues[rank], accepted_at[rank] = restored, decision.time
                raised[number] = [index for index in raised[number] if index not in near]
    ranks = sorted(issues)
    carried = replace(findings, issues=[issues[rank] for rank in ranks])
    return carried, [
        site._replace(accepted_at=accepted_at.get(rank, 0))
        for rank, site in zip(ranks, sites_of(carried), strict=True)
    ]


def _labels_at(findings: Findings, number: int, site: Site) -> tuple[Span, ...]:
    sentence = findings.sentences[number]
    return tuple(span for span in to_spans(findings, sentence, sentence.given) if site.overlaps(span))


def _is_untouched(findings: Findings, number: int, site: Site) -> bool:
    return _labels_at(findings, number, site) == site.given


def _fits(findings: Findings, number: int, decision: Decision) -> bool:
    """Whether the sentence has the labels that the decision started from, or those that it chose."""
    chosen = tuple(span for span in decision.chosen if decision.site.overlaps(span))
    return _labels_at(findings, number, decision.site) in (decision.site.given, chosen)


def _locate(findings: Findings, decisions: Sequence[Decision]) -> dict[int, list[Decision]]:
    """Return the latest decision about each place, by the number of its sentence."""
    decisions = [decision for decision in decisions if decision.site.task == task_of(findings)]
    if not decisions:
        return {}
    copies: defaultdict[str, dict[str, list[int]]] = defaultdict(dict)
    for number, sentence in enumerate(findings.sentences):
        copies[digest(sentence.text)].setdefault(sentence.file, []).append(number)
    shared = Counter((d.site.data, file) for d in decisions for file in copies[d.site.text])

    def likeness(decision: Decision, file: str) -> tuple[bool, int, bool]:
        data = decision.site.data
        return findings.fingerprints[file] == data, shared[data, file], file == decision.file

    located: defaultdict[int, list[Decision]] = defaultdict(list)
    for decision in sorted(decisions, key=lambda decision: -decision.time):
        site = decision.site
        if not (files := copies[site.text]):
            continue
        numbers = files[max(files, key=lambda file: likeness(decision, file))]
        candidates = numbers[site.occurrence : site.occurrence + 1]
        if decision.verdict == "reject" and not any(_fits(findings, n, decision) for n in candidates):
            candidates = numbers  # copies of the sentence were added or removed above it
        for number in candidates:
            free = not any(site.overlaps(later.site) for later in located[number])
            if free and _fits(findings, number, decision):
                located[number].append(decision)
                break
    return located


def _restore(findings: Findings, number: int, decision: Decision, anew: Issue | None) -> Issue | None:
    """Return the issue whose suggestion is what was accepted, unless words are now split otherwise."""
    sentence, site = findings.sentences[number], decision.site
    try:
        place, *mentions = _to_mentions(
            findings, sentence, [Span(site.start, site.end, ""), *site.given, *decision.chosen]
        )
    except KeyError:
        return None
    given, chosen = tuple(mentions[: len(site.given)]), tuple(mentions[len(site.given) :])
    if anew and (set(anew.given), set(anew.suggested)) == (set(given), set(chosen)):
        return anew
    line, score = (anew.line, anew.score) if anew else (sentence.line, 0.0)
    return Issue(number, place.start, place.end, line, site.kind, given, chosen, score, EARLIER_REASON)


def _to_mentions(findings: Findings, sentence: Sentence, spans: list[Span]) -> list[Mention]:
    if findings.task == "categories":
        return [Mention(0, len(sentence.words), span.label) for span in spans]
    starts = {start: index for index, start in enumerate(sentence.starts)}
    ends = {start + len(sentence.words[index]): index + 1 for start, index in starts.items()}
    return [Mention(starts[span.start], ends[span.end], span.label) for span in spans]
