"""Mentions that share words."""

from collections.abc import Iterable

from finpuds.audit.findings import Mention


def overlapping(mentions: Iterable[Mention]) -> list[list[Mention]]:
    """Return the mentions in order, in clusters that share no word with one another."""
    clusters: list[list[Mention]] = []
    end = 0
    for mention in sorted(mentions):
        if not clusters or mention.start >= max(end, 1):
            clusters.append([])
        clusters[-1].append(mention)
        end = max(end, mention.end)
    return clusters


def within(mentions: Iterable[Mention], start: int, end: int) -> tuple[Mention, ...]:
    """Return the mentions that have any of the words `start:end`."""
    return tuple(mention for mention in mentions if mention.start < end and start < mention.end)
