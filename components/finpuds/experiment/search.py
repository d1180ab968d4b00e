"""Searching for a policy and its levels with Optuna. It sees the training and dev data, and nothing else."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import optuna
from loky import cpu_count

from finpuds.experiment.statistics import seed_scores
from finpuds.experiment.trials import DEV, Trainer, Variant
from finpuds.runs.atomic import atomic
from finpuds.runs.hashing import fingerprint
from finpuds.runs.progress import display, progress

SEARCHED = "searched"
MOST_TRIALS = 500
GRID = 10  # levels between 0 and a knob's highest


@dataclass(frozen=True)
class Knob:
    """Augmenters that share a level. With `whole`, it is the share of the texts that they change in full."""

    highest: float
    augmenters: tuple[str, ...]
    settings: Mapping[str, Any]
    whole: bool = False


def knobs(task: str, lang: str, polarities: bool) -> dict[str, Knob]:
    """Return what can be turned for this data, in the order that the steps run. None needs a download."""
    found = {}
    if task == "entities":
        found["new_names"] = Knob(1.0, ("entity_replace",), {"names": "generated"})
        found["corpus_names"] = Knob(0.5, ("entity_replace",), {"names": "corpus"})
    else:
        found["punctuation"] = Knob(0.5, ("punct_delete",), {})
    if lang == "da":
        found["aeoeaa"] = Knob(0.3, ("char_table",), {"table": "aeoeaa"}, whole=True)
    found["lowercase"] = Knob(0.5, ("case",), {"style": "lower"}, whole=True)
    found["dropped_words"] = Knob(0.2, ("word_delete",), {})
    found["typos"] = Knob(0.025, ("char_delete", "char_insert", "char_replace", "char_swap"), {})
    if polarities:
        found["opinions"] = Knob(1.0, ("sentiment_mix",), {})
        found["negation"] = Knob(1.0, ("negation_mix",), {})
    return found


def policy_text(space: Mapping[str, Knob], levels: Mapping[str, float]) -> str:
    """Return a policy file. It is written by hand, since spaCy's writer would sort the steps."""
    chain = {"@augmenters": "finpuds.chain.v1", "copies": levels["copies"], "keep_original": True}
    sections: dict[str, dict[str, Any]] = {"augmenter": chain, "augmenter.steps": {}}
    for name, knob in space.items():
        for augmenter in knob.augmenters:
            section = f"augmenter.steps.{name if len(knob.augmenters) == 1 else augmenter}"
            level = levels[name]
            if knob.whole:
                sections[section] = {"@augmenters": "finpuds.sometimes.v1", "level": level}
                section, level = f"{section}.augmenter", 1.0
            sections[section] = {"@augmenters": f"finpuds.{augmenter}.v1", "level": level, **knob.settings}
    return "# Chosen by `finpuds compare --search`.\n" + "".join(
        f"\n[{section}]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in settings.items())
        for section, settings in sections.items()
    )


def search(
    trainer: Trainer,
    baseline: Variant,
    space: Mapping[str, Knob],
    measure: str,
    minutes: float,
    seed: int,
) -> tuple[Variant | None, dict[str, float], int]:
    """Return the variant that most beat the baseline on dev, if any did, its levels, and the trials made.

    No round of trials is begun that would end after the budget, except the first.
    """
    deadline = time.monotonic() + 60 * minutes
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    sampler = optuna.samplers.TPESampler(seed=seed, n_startup_trials=6, constant_liar=True)
    study = optuna.create_study(direction="maximize", sampler=sampler)
    study.enqueue_trial({"copies": 1} | dict.fromkeys(space, GRID // 2))

    def levels_of(trial: Any) -> dict[str, float]:
        levels = {
            name: trial.suggest_int(name, 0, GRID) / GRID * knob.highest for name, knob in space.items()
        }
        return {"copies": trial.suggest_int("copies", 1, 3)} | {k: round(v, 4) for k, v in levels.items()}

    def variant_of(trial: Any) -> Variant:
        text = policy_text(space, levels_of(trial))
        with atomic(path := trainer.work / f"{fingerprint(text)}.cfg") as scratch:
            scratch.write_text(text, encoding="utf-8")
        return replace(baseline, name=SEARCHED, policy=str(path))

    def scores_of(variants: list[Variant]) -> list[float]:
        shown = display.set(None)  # one bar for the whole search
        try:
            results = trainer.run(variants, [seed], {}, "Searching")
        finally:
            display.reset(shown)
        return [float(seed_scores(counts[DEV], measure)[0]) for counts in results]

    with progress("Searching", 60 * minutes) as advance:
        (to_beat,) = scores_of([baseline])
        longest = 0.0
        while not study.trials[0].state.is_finished() or (
            time.monotonic() + longest < deadline and len(study.trials) < MOST_TRIALS
        ):
            began = time.monotonic()
            trials = [
                study.ask() for _ in range(trainer.compute.workers or cpu_count(only_physical_cores=True))
            ]
            for trial, score in zip(trials, scores_of(list(map(variant_of, trials))), strict=True):
                study.tell(trial, score)
            advance(spent := time.monotonic() - began)
            longest = max(longest, spent)
    best = study.best_trial
    return variant_of(best) if best.value > to_beat else None, levels_of(best), len(study.trials)
