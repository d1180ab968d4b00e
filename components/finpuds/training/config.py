"""From a user's choices to a spaCy training config."""

import configparser
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from catalogue import RegistryError
from spacy.util import dot_to_object
from thinc.api import Config, ConfigValidationError

from finpuds import formats
from finpuds.errors import FinpudsError
from finpuds.runs.locations import find_config
from finpuds.tasks import Task


@dataclass(frozen=True)
class Recipe:
    """How to train. `config` and `policy` are shipped names or paths; `overrides` has dotted keys."""

    lang: str
    config: str | Path | None = None
    encoder: str | None = None
    policy: str | Path | None = None
    seed: int = 0
    clean: bool = False
    overrides: Mapping[str, Any] = field(default_factory=dict)
    audit: bool = False
    label_map: Mapping[str, str] = field(default_factory=dict)  # for the policy


@contextmanager
def config_errors(name: object) -> Iterator[None]:
    """Report what spaCy finds wrong with a config as the user's to fix."""
    try:
        yield
    except (ConfigValidationError, RegistryError, configparser.Error) as error:
        raise FinpudsError(f"{name}: {str(error).strip()}") from None


def load_config(recipe: Recipe, task: Task) -> Config:
    """Return the config for `task`, with its variables still unresolved."""
    path = find_config(recipe.config or "frozen", kind="config", folder=task.name)
    with config_errors(path):
        config = Config().from_str(formats.read_text(path), interpolate=False)
        if not any(block.get("factory") in task.factories for block in config.get("components", {}).values()):
            raise FinpudsError(
                f"{path} has no component for {task.name}; it needs one of: {', '.join(task.factories)}"
            )
        config["nlp"]["lang"] = recipe.lang
        config.setdefault("system", {})["seed"] = recipe.seed
        if recipe.encoder is not None:
            if "encoder" not in config.get("paths", {}):
                raise FinpudsError(f"{path} uses no pretrained encoder, so --encoder does not apply")
            folder = Path(recipe.encoder)
            config["paths"]["encoder"] = str(folder.resolve()) if folder.is_dir() else recipe.encoder
        if recipe.clean:
            if task.labels_words:
                raise FinpudsError(
                    f"--clean is for text categories; it would change the words of {task.name}"
                )
            config["nlp"]["tokenizer"] = {"@tokenizers": "finpuds.CleaningTokenizer.v1"}
        if task.soft:
            _read_soft_labels(config, task)
        if recipe.policy is not None:
            _use_policy(config, recipe)
        if task.multilabel:
            _allow_several_labels(config["components"])
        if recipe.audit and "audit_epochs" in config.get("settings", {}):
            config["settings"]["epochs"] = "${settings.audit_epochs}"
        for key, value in recipe.overrides.items():
            _override(config, key, value, path)
        config.interpolate()
    return config


def blocks(block: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield a section of a config, and all the sections inside it."""
    yield block
    for value in block.values():
        if isinstance(value, dict):
            yield from blocks(value)


def set_labels(config: Config, component: str, task: Task) -> None:
    """Give a component all the task's labels, whichever of them its training data shows it."""
    settings = config.setdefault("initialize", {}).setdefault("components", {})
    settings.setdefault(component, {})["labels"] = list(task.labels)


def _read_soft_labels(config: Config, task: Task) -> None:
    """spaCy's own reader would hand soft labels to a component that refuses them."""
    for name, reader in config["corpora"].items():
        if isinstance(reader, dict) and reader.get("@readers") == "spacy.Corpus.v1":
            kept = {key: reader[key] for key in ("path", "augmenter") if key in reader}
            config["corpora"][name] = {"@readers": "finpuds.Corpus.v1", **kept}
    config["corpora"]["train"].setdefault("seed", config["system"]["seed"])
    if not config["training"].get("max_epochs"):
        config["training"]["max_epochs"] = -1  # so that each epoch draws its labels anew
        for name, block in config["components"].items():
            if block.get("factory") in task.factories:
                set_labels(config, name, task)


def _use_policy(config: Config, recipe: Recipe) -> None:
    path = find_config(str(recipe.policy), kind="policy", folder="policies")
    reader = config["corpora"]["train"]
    reader["augmenter"] = {
        "@augmenters": "finpuds.policy.v1",
        "name": str(path.resolve()) if path == Path(str(recipe.policy)) else str(recipe.policy),
        "seed": 0 if reader.get("pool") else recipe.seed,  # one pool, encoded once, serves all seeds
    }
    if recipe.label_map:
        reader["augmenter"]["label_map"] = dict(recipe.label_map)


def _allow_several_labels(block: dict[str, Any]) -> None:
    if block.get("factory") == "textcat":
        block["factory"] = "textcat_multilabel"
        block.pop("scorer", None)
    if "exclusive_classes" in block:
        block["exclusive_classes"] = False
    for value in block.values():
        if isinstance(value, dict):
            _allow_several_labels(value)


def _override(config: Config, key: str, value: object, path: Path) -> None:
    section, _, name = key.rpartition(".")
    try:
        block = dot_to_object(config, section)
    except KeyError:
        block = None
    if not isinstance(block, dict) or (section in ("paths", "settings") and name not in block):
        raise FinpudsError(f'{path} has no "{key}" to set')
    block[name] = value
