"""Policies: config files whose `[augmenter]` section describes an augmenter."""

import configparser
from collections.abc import Mapping
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from catalogue import RegistryError
from spacy.util import registry
from thinc.api import Config, ConfigValidationError

from finpuds import formats
from finpuds.augment.combinators import adapt, with_copies
from finpuds.augment.engine.base import Augmenter
from finpuds.errors import FinpudsError, input_error
from finpuds.runs.locations import find_config

SETTINGS = ("proofread", "uncased_head")  # those of a training config that a policy may turn on

_loading: ContextVar[tuple[Path, ...]] = ContextVar("loading", default=())


@registry.augmenters("finpuds.policy.v1")
def policy(
    name: str, *, seed: int = 0, copies: int | None = None, vars: dict[str, Any] | None = None
) -> Augmenter:
    """Use a shipped policy, or a policy file, inside another config. `vars` overrides its `[vars]`."""
    overrides = {f"vars.{key}": value for key, value in (vars or {}).items()}
    return load_policy(name, seed=seed, copies=copies, overrides=overrides)


def default_policy(has_categories: bool, lang: str) -> str:
    """Return the name of the shipped policy for a task."""
    if not has_categories:
        return "ner"
    return "sentiment" if lang == "da" else "light"


def load_policy(
    name_or_path: str | Path,
    *,
    seed: int = 0,
    copies: int | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> Augmenter:
    """Return a policy's augmenter, with all its steps drawing on `seed`.

    `copies` is the number for each text in all. `overrides` has dotted keys, as in `vars.threshold`.
    """
    path = find_config(name_or_path, kind="policy", folder="policies")
    if path.resolve() in _loading.get():
        raise FinpudsError("the policy includes itself")
    outer = _loading.set((*_loading.get(), path.resolve()))
    try:
        augmenter = adapt(registry.resolve({"augmenter": _read(path, dict(overrides or {}))})["augmenter"])
    except ConfigValidationError as error:
        raise input_error(path, None, _describe(error)) from None
    except (FinpudsError, RegistryError, configparser.Error) as error:
        raise input_error(path, None, " ".join(str(error).split())) from None
    finally:
        _loading.reset(outer)
    if copies is not None:
        augmenter = with_copies(augmenter, copies)
    augmenter.reseed(seed)
    return augmenter


def read_policy(name_or_path: str | Path, overrides: Mapping[str, Any] | None = None) -> Config:
    text = formats.read_text(find_config(name_or_path, kind="policy", folder="policies"))
    return Config().from_str(text, overrides=dict(overrides or {}))


def policy_settings(name_or_path: str | Path) -> dict[str, bool]:
    settings = dict(read_policy(name_or_path).get("settings", {}))
    for key, value in settings.items():
        if key not in SETTINGS or not isinstance(value, bool):
            message = f"[settings] has {key} = {value}; it may set {' and '.join(SETTINGS)} to true or false"
            raise input_error(Path(name_or_path), None, message)
    return settings


def _read(path: Path, overrides: dict[str, Any]) -> Any:
    text = formats.read_text(path)
    config = Config().from_str(text, interpolate=False)
    if "@augmenters" not in config.get("augmenter", {}):
        raise FinpudsError('a policy needs an [augmenter] section with a line such as @augmenters = "..."')
    for key in overrides:
        section, _, name = key.partition(".")
        if section != "augmenter" and name not in config.get(section, {}):
            raise FinpudsError(f'there is no "{key}" to override')
    return Config().from_str(text, overrides=overrides)["augmenter"]


def _describe(error: ConfigValidationError) -> str:
    problems = [
        f"{'.'.join(map(str, problem.get('loc', ())))}: {problem['msg']}".removeprefix(": ")
        for problem in error.errors or ()
    ]
    return "; ".join(problems) or " ".join(str(error.desc).split())
