"""How many more errors a reviewer finds by auditing again between rounds. The trusted labels stand in for one."""

import tempfile
from pathlib import Path

import numpy as np
import typer
from bench_audit_sets import ASSETS, ENTITY_SETS, OUT, TEXT_SETS, Data, TrustedSet, read, wrong_rows

from finpuds.audit.export.arrays import probs_file
from finpuds.audit.findings import Decided
from finpuds.audit.mentions import overlapping, within
from finpuds.audit.methods import METHODS
from finpuds.audit.own_probs import read_probabilities
from finpuds.audit.running import cross_validate, with_decisions
from finpuds.audit.sentences import describe
from finpuds.crossval.folds import make_folds
from finpuds.runs.jobs import Compute
from finpuds.training.config import Recipe, load_config

DECISIONS, ROUNDS = 300, 3


def review(known: TrustedSet, data: Path, config: str, out: Path, retrain: bool) -> tuple[int, int]:
    """Return the real errors among the first issues of one audit, and among as many decided in rounds.

    When the issues run out, the reviewer goes on down the ranking of whole texts.
    """
    units, trusted = (read(data / name, known.lang) for name in (known.given, known.trusted))
    method, wrong = METHODS[units.task.name], units.per_unit(wrong_rows(units, trusted))
    sentences, truth = (describe(side, method.to_mentions) for side in (units, trusted))
    settings = load_config(Recipe(known.lang, config, audit=True), units.task)
    folder = known.folder(out, config)
    evidence = read_probabilities(probs_file(folder), units, method.layout, None)
    decided: list[Decided] = []
    found: list[bool] = []
    for turn in range(ROUNDS):
        labelling = with_decisions(units, sentences, decided)
        if retrain and decided:
            with tempfile.TemporaryDirectory() as work:
                evidence = cross_validate(labelling, make_folds(units), settings, Path(work), Compute(1))
        ranking = method.rank(labelling, evidence)
        issues = sorted(ranking.issues, key=lambda issue: (not issue.likely, -issue.score))
        places = [(issue.sentence, issue.start, issue.end) for issue in issues]
        listed = {issue.sentence for issue in issues}
        places += [
            (n, 0, len(sentences[n].words)) for n in np.argsort(-ranking.scores).tolist() if n not in listed
        ]
        places = [(n, a, b) for n, a, b in places if not labelling.decided[units.rows_of(n)][a:b].any()]
        real = [bool(wrong[number][start:end].any()) for number, start, end in places[:DECISIONS]]
        if turn == 0:
            in_one_round = sum(real)
        found += real[: DECISIONS // ROUNDS]
        for number, start, end in places[: DECISIONS // ROUNDS]:
            before, after = sentences[number].given, truth[number].given
            # The reviewer mends the whole of any name that the issue touches.
            for cluster in overlapping({*before, *after}):
                if within(cluster, start, end):
                    start, end = min(start, cluster[0].start), max(end, *(m.end for m in cluster))
            decided.append(Decided(number, start, end, within(after, start, end), within(before, start, end)))
    return in_one_round, sum(found)


def main(
    names: list[str], data: Data = ASSETS, config: str = "frozen", out: Path = OUT, retrain: bool = False
) -> None:
    """Review sets that the other scripts have audited. Without --retrain, each round is as with `--probs DIR`."""
    for known in (known for known in [*TEXT_SETS, *ENTITY_SETS] if known.name in names):
        once, in_rounds = review(known, data, config, out, retrain)
        print(
            f"{known.name}: {once} in one round, {in_rounds} in {ROUNDS} ({in_rounds / once - 1:+.0%})",
            flush=True,
        )


if __name__ == "__main__":
    typer.run(main)
