"""Searching for a policy and its levels with Optuna. It sees the training and dev data, and nothing else."""

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import optuna
from loky import cpu_count

from finpuds.experiment.statistics import seed_scores
from finpuds.experiment.trials import DEV, Trainer, Variant
from finpuds.runs.atomic import atomic
from finpuds.runs.hashing import fingerprint
from finpuds.runs.progress import display, progress

SEARCHED = "searched"
COPIES = "augmenter.steps.copies"
MOST_TRIALS = 500
GRID = 10  # levels between 0 and a knob's highest


@dataclass(frozen=True)
class Knob:
    """Augmenters that share a level, which the search sets from 0 to `highest`.

    A level is that of the augmenters themselves, unless they have one in `settings`. Then it is the share of
    the copies that they work on. With `adds`, they add new sentences, and play no part in the copies.
    """

    highest: float
    augmenters: tuple[str, ...]
    settings: Mapping[str, Any] = field(default_factory=dict)
    adds: bool = False


_BY_TASK = {
    "categories": {"punctuation": Knob(0.5, ("punct_delete",))},
    "entities": {
        "new_names": Knob(1.0, ("known_names",), {"people": True}),
        "corpus_names": Knob(0.5, ("entity_replace",), {"names": "corpus"}),
        "name_sentences": Knob(1.0, ("name_mix",), adds=True),
    },
}
_DANISH = {"aeoeaa": Knob(0.5, ("char_table",), {"table": "aeoa", "level": 1.0, "negations": False})}
_TYPING = {
    "chat": Knob(0.4, ("chat_spelling",), {"level": 0.4}),
    "lowercase": Knob(0.3, ("case",), {"style": "lower", "level": 1.0}),
    "phone": Knob(0.3, ("case",), {"style": "sentence", "level": 1.0}),
    "dropped_words": Knob(0.1, ("word_delete",)),
    "typos": Knob(0.01, ("keyboard", "char_delete", "char_swap")),
    "markup": Knob(0.3, ("web_markup",)),
}
_POLARITIES = {
    "opinions": Knob(1.0, ("sentiment_mix",), adds=True),
    "negation": Knob(1.0, ("negation_mix",), adds=True),
}


def knobs(task: str, lang: str, polarities: bool) -> dict[str, Knob]:
    """Return what can be turned for this data, in the order that the steps run. None needs a download."""
    return _BY_TASK[task] | _TYPING | (_DANISH if lang == "da" else {}) | (_POLARITIES if polarities else {})


def policy_text(space: Mapping[str, Knob], levels: Mapping[str, float]) -> str:
    """Return a policy file. It is written by hand, since spaCy's writer would sort the steps."""
    used = {name: knob for name, knob in space.items() if levels[name]}
    description = f"adds copies or sentences with {', '.join(used).replace('_', ' ') or 'no change'}"
    sections: dict[str, dict[str, Any]] = {
        "policy": {"description": description},
        "augmenter": {"@augmenters": "finpuds.each.v1"},
        "augmenter.steps": {},
        COPIES: {"@augmenters": "finpuds.chain.v1", "copies": levels["copies"]},
        f"{COPIES}.steps": {},
    }
    for name, knob in space.items():
        for augmenter in knob.augmenters:
            parent = "augmenter" if knob.adds else COPIES
            section = f"{parent}.steps.{name if len(knob.augmenters) == 1 else augmenter}"
            if "level" in knob.settings:
                sections[section] = {"@augmenters": "finpuds.sometimes.v1", "level": levels[name]}
                section = f"{section}.augmenter"
            sections[section] = {
                "@augmenters": f"finpuds.{augmenter}.v1",
                "level": levels[name],
                **knob.settings,
            }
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
    study.enqueue_trial({"copies": 2} | dict.fromkeys(space, GRID // 2))

    def levels_of(trial: Any) -> dict[str, float]:
        levels = {
            name: trial.suggest_int(name, 0, GRID) / GRID * knob.highest for name, knob in space.items()
        }
        return {"copies": trial.suggest_int("copies", 1, 4)} | {k: round(v, 4) for k, v in levels.items()}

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
