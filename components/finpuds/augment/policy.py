"""Policies: config files whose `[augmenter]` section describes an augmenter."""

import configparser
from collections.abc import Mapping, Sequence
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from catalogue import RegistryError
from spacy.util import registry
from thinc.api import Config, ConfigValidationError

from finpuds import formats
from finpuds.augment.combinators import adapt, with_copies
from finpuds.augment.engine.base import Augmenter, RandomStream
from finpuds.augment.engine.tokens import Tokens
from finpuds.augment.entities.kinds import KINDS
from finpuds.augment.sentiment.templates import OPPOSITE
from finpuds.errors import FinpudsError, input_error
from finpuds.runs.locations import find_config
from finpuds.tasks.label_maps import parse_label_map

_loading: ContextVar[tuple[Path, ...]] = ContextVar("loading", default=())


@registry.augmenters("finpuds.policy.v1")
def policy(
    name: str,
    *,
    seed: int = 0,
    copies: int | None = None,
    vars: dict[str, Any] | None = None,
    label_map: dict[str, str] | str | None = None,
) -> Augmenter:
    """Use a shipped policy, or a policy file, inside another config.

    Args:
        name: A shipped policy's name, or a file.
        seed: Seeds the random stream.
        copies: The number for each text, in place of the policy's own.
        vars: Values for its `[vars]` section.
        label_map: What the data's labels stand for, as in `{"NAVN": "PER"}` or `{"glad": "positive"}`.

    >>> policy("typing", vars={"lowercase": 1.0}).sample("Vi ses i Odense")
    ['Vi ses i Odense', 'vi ses i odense']
    """
    overrides = {f"vars.{key}": value for key, value in (vars or {}).items()}
    return load_policy(name, seed=seed, copies=copies, overrides=overrides, label_map=label_map)


def policy_for(task: str, lang: str) -> str:
    """Return the name of the default policy for a task's name and a language."""
    return {"entities": "ner"}.get(task, "sentiment" if lang == "da" else "light")


def load_policy(
    name_or_path: str | Path,
    *,
    seed: int = 0,
    copies: int | None = None,
    overrides: Mapping[str, Any] | None = None,
    label_map: Mapping[str, str] | str | None = None,
    lang: str | None = None,
) -> Augmenter:
    """Return a policy's augmenter.

    Args:
        name_or_path: A shipped policy's name, or a file.
        seed: Seeds all its steps.
        copies: The number for each text, in place of the policy's own.
        overrides: Settings by their dotted names, as in `{"vars.names": 0.5}`.
        label_map: What the data's labels stand for: PER, LOC, ORG, positive, negative or neutral.
        lang: The texts' language. A policy for another is then refused at once, and else at the first text.

    >>> len(load_policy("light", copies=2).sample("Det her er en ganske almindelig sætning. " * 9))
    3
    """
    path = find_config(name_or_path, kind="policy", folder="policies")
    if path.resolve() in _loading.get():
        raise FinpudsError("the policy includes itself")
    outer = _loading.set((*_loading.get(), path.resolve()))
    try:
        config = _read(path, dict(overrides or {}))
        augmenter = adapt(registry.resolve({"augmenter": config["augmenter"]})["augmenter"])
    except ConfigValidationError as error:
        raise input_error(path, None, _describe(error)) from None
    except (FinpudsError, RegistryError, configparser.Error) as error:
        raise input_error(path, None, " ".join(str(error).split())) from None
    finally:
        _loading.reset(outer)
    if copies is not None:
        augmenter = with_copies(augmenter, copies)
    if languages := config.get("policy", {}).get("lang"):
        augmenter = ForLanguages(
            augmenter, path.stem, [languages] if isinstance(languages, str) else languages
        )
        if lang is not None:
            augmenter.check(lang)
    augmenter.map_labels(_checked(parse_label_map(label_map)))
    augmenter.reseed(seed)
    return augmenter


def read_policy(name_or_path: str | Path, overrides: Mapping[str, Any] | None = None) -> Config:
    """Return a policy's config, with its variables filled in."""
    text = formats.read_text(find_config(name_or_path, kind="policy", folder="policies"))
    return Config().from_str(text, overrides=dict(overrides or {}))


def describe_policy(name_or_path: str | Path) -> str:
    """Return what a policy says that it does, as in "adds copies with typos", or "" if it does not say."""
    return str(read_policy(name_or_path).get("policy", {}).get("description", ""))


class ForLanguages(Augmenter):
    """Refuses texts in other languages than those that a policy was written for."""

    def __init__(self, step: Augmenter, name: str, languages: Sequence[str]) -> None:
        super().__init__("policy", step.seed, [step])
        self._name, self._languages = name, languages

    def check(self, lang: str) -> None:
        if lang not in self._languages:
            raise FinpudsError(
                f'the policy "{self._name}" is for the language {" or ".join(self._languages)}, and the '
                f'texts\' language is "{lang}"; the policies "light", "names" and "ner" suit any language'
            )

    def study(self, texts: Sequence[Tokens]) -> None:
        for tokens in texts[:1]:
            self.check(tokens.lang)
        super().study(texts)

    def variants(self, tokens: Tokens, rng: RandomStream) -> list[Tokens]:
        self.check(tokens.lang)
        return self.steps[0].variants(tokens, rng)


def _checked(label_map: dict[str, str]) -> dict[str, str]:
    """Refuse a map that says nothing to any augmenter, as when its pairs are the wrong way round."""
    if label_map and not {name.lower() for name in label_map.values()} & {*KINDS, *OPPOSITE}:
        label, name = next(iter(label_map.items()))
        raise FinpudsError(
            f'the label map has "{label}={name}"; put the data\'s label first, and then PER, LOC, ORG, '
            "positive, negative or neutral, as in NAVN=PER"
        )
    return label_map


def _read(path: Path, overrides: dict[str, Any]) -> Config:
    text = formats.read_text(path)
    config = Config().from_str(text, interpolate=False)
    if "@augmenters" not in config.get("augmenter", {}):
        raise FinpudsError('a policy needs an [augmenter] section with a line such as @augmenters = "..."')
    if "settings" in config:
        raise FinpudsError(
            "a policy only augments, and no longer changes the model: delete its [settings] section. "
            "To proofread, give the command --set settings.proofread=true; lower case needs no setting"
        )
    for key in overrides:
        section, _, name = key.partition(".")
        if section != "augmenter" and name not in config.get(section, {}):
            known = ", ".join(f"vars.{name}" for name in config.get("vars", {})) or "no variables"
            raise FinpudsError(f'there is no "{key}" to override; the policy has {known}')
    return Config().from_str(text, overrides=overrides)


def _describe(error: ConfigValidationError) -> str:
    problems = [
        f"{'.'.join(map(str, problem.get('loc', ())))}: {problem['msg']}".removeprefix(": ")
        for problem in error.errors or ()
    ]
    return "; ".join(problems) or " ".join(str(error.desc).split())
