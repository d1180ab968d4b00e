"""Labelled sentences with and without negation, generated from templates and word lists."""

import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from random import Random
from string import Formatter
from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, ValidationError, model_validator
from spacy.language import Language
from spacy.tokens import Doc

from finpuds.augment.engine.tables import DATA
from finpuds.errors import FinpudsError, input_error

Split = Literal["train", "test"]
Role = Literal["positive", "negative", "neutral"]
Words = Annotated[list[str], Field(min_length=1)]

OPPOSITE = {"positive": "negative", "negative": "positive", "neutral": "neutral"}
DEFAULT_SIZES = {"train": 600, "test": 400}
_LABEL_NAMES = {
    "positive": {"positive", "positiv", "positivt", "pos"},
    "negative": {"negative", "negativ", "negativt", "neg"},
    "neutral": {"neutral", "neutralt", "nøytral", "neu", "neut"},
}
_CHOICE = re.compile(r"\[([^][|]*)\|([^][|]*)\]")
_GIVE_UP_AFTER = 1000  # draws in a row that give no new sentence


def named_polarities(names: Iterable[str]) -> dict[str, str]:
    """Return those of the labels whose names are polarities, by polarity."""
    return {role: name for name in names for role, known in _LABEL_NAMES.items() if name.lower() in known}


def infer_labels(names: Iterable[str]) -> dict[str, str]:
    """Map positive, negative and perhaps neutral to a dataset's labels, if their names make it obvious."""
    names = sorted(set(names))
    labels = named_polarities(names)
    if len(labels) < len(names) or not {"positive", "negative"} <= set(labels):
        raise FinpudsError(
            f"cannot tell which of the labels {names} are positive and negative; give a mapping such as "
            '{"positive": "glad", "negative": "sur"}, with "neutral" if there is such a label'
        )
    return labels


def check_labels(labels: Mapping[str, str]) -> None:
    """Refuse a mapping that doesn't give positive and negative a label each."""
    roles_fit = {"positive", "negative"} <= set(labels) <= set(OPPOSITE)
    if not roles_fit or len(set(labels.values())) < len(labels):
        raise FinpudsError(
            f'`labels` must map "positive", "negative" and optionally "neutral" to different labels, '
            f"not {dict(labels)}"
        )


class _Part(BaseModel, extra="forbid"):
    adjectives: dict[str, dict[Role, Words]]
    templates: dict[Role | Literal["either"], list[str]]

    def templates_for(self, role: Role) -> list[str]:
        return self.templates.get(role, []) + ([] if role == "neutral" else self.templates.get("either", []))

    def entries(self) -> set[str]:
        forms = (" ".join(words).split() for topic in self.adjectives.values() for words in topic.values())
        return set().union(*forms, *self.templates.values())


class _Grammar(BaseModel, extra="forbid"):
    format: Literal[1]
    articles: Words
    fillers: dict[str, Words] = {}
    nouns: dict[str, Words]
    train: _Part
    test: _Part

    @model_validator(mode="after")
    def _check(self) -> Self:
        if shared := self.train.entries() & self.test.entries():
            raise ValueError(f'"{min(shared)}" stands under both train and test; keep it in one')
        for noun in (noun for nouns in self.nouns.values() for noun in nouns):
            if len(noun.split()) != 3 or noun.split()[0] not in self.articles:
                raise ValueError(f'the noun "{noun}" must be an article, a bare form and a definite form')
        for part in (self.train, self.test):
            for topic, by_role in part.adjectives.items():
                if topic not in self.nouns:
                    raise ValueError(f'the topic "{topic}" has adjectives but no nouns')
                for adjective in (word for words in by_role.values() for word in words):
                    if len(adjective.split()) not in (1, len(self.articles)):
                        raise ValueError(f'the adjective "{adjective}" needs one form, or one per article')
            for template in (template for templates in part.templates.values() for template in templates):
                self._check_template(template)
        return self

    def _check_template(self, template: str) -> None:
        if not _CHOICE.search(template) or set("[|]") & set(_CHOICE.sub("", template)):
            raise ValueError(f'the template "{template}" needs a choice written as [plain|negated]')
        for _, slot, _, _ in Formatter().parse(template):
            if slot is not None and slot not in {"a", "noun", "the", "adj", *self.fillers}:
                raise ValueError(f'the template "{template}" has the unknown slot {{{slot}}}')

    def pair(self, part: _Part, role: Role, rng: Random) -> list[str]:
        """Return a sentence of the given role and its negation."""
        topic = rng.choice([topic for topic, by_role in part.adjectives.items() if role in by_role])
        article, noun, definite = rng.choice(self.nouns[topic]).split()
        forms = rng.choice(part.adjectives[topic][role]).split()
        slots = {name: rng.choice(words) for name, words in self.fillers.items()}
        slots.update(a=article, noun=noun, the=definite, adj=forms[self.articles.index(article) % len(forms)])
        template = rng.choice(part.templates_for(role))
        texts = (" ".join(_CHOICE.sub(side, template).format_map(slots).split()) for side in (r"\1", r"\2"))
        return [text[:1].upper() + text[1:] for text in texts]


def _read_grammar(path: Path) -> _Grammar:
    try:
        return _Grammar.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        problem = f"{place}: {first['msg']}" if place else first["msg"].removeprefix("Value error, ")
        raise input_error(path, None, problem) from None
    except (OSError, ValueError) as error:
        raise input_error(path, None, f"cannot be read as TOML in UTF-8: {error}") from None


def negation_file(lang: str) -> Path:
    """Return the shipped templates and word lists for a language."""
    path = DATA / f"negation_{lang}.toml"
    if not path.is_file():
        raise FinpudsError(
            f'there are no negation templates for the language "{lang}"; '
            f"give a file of your own, modelled on {path.with_name('negation_da.toml')}"
        )
    return path


def negation_docs(
    nlp: Language,
    split: Split,
    *,
    labels: Mapping[str, str] | None = None,
    path: str | Path | None = None,
    size: int | None = None,
    seed: int = 0,
) -> list[Doc]:
    """Return `size` different sentences with `doc.cats`, each plain one followed by its negation.

    The classes take turns, so they are balanced, and negation says nothing about the class. Neutral
    sentences are made if `labels` has that role and the split has such templates.
    `doc.user_data["finpuds.source"]["negated"]` tells the two kinds apart.
    """
    labels = {"positive": "positive", "negative": "negative"} if labels is None else labels
    check_labels(labels)
    if split not in DEFAULT_SIZES:
        raise FinpudsError(f'the split must be "train" or "test", not "{split}"')
    size = DEFAULT_SIZES[split] if size is None else size
    if size < 0:
        raise FinpudsError(f"the number of negation sentences must be 0 or more, not {size}")
    path = negation_file(nlp.lang or "xx") if path is None else Path(path)
    grammar = _read_grammar(path)
    part = grammar.train if split == "train" else grammar.test
    roles: list[Role] = ["positive", "negative"]
    if "neutral" in labels and part.templates_for("neutral"):
        roles.append("neutral")
    for role in roles:
        if not part.templates_for(role) or not any(role in topic for topic in part.adjectives.values()):
            raise input_error(path, None, f"{split} needs {role} templates and {role} adjectives")

    rng = Random(f"{split} {seed}")
    made: dict[str, str] = {}
    while len(made) < size:
        role = roles[len(made) // 2 % len(roles)]
        pairs = (grammar.pair(part, role, rng) for _ in range(_GIVE_UP_AFTER))
        pair = next((pair for pair in pairs if len(set(pair).difference(made)) == 2), None)
        if pair is None:
            raise input_error(path, None, f"{split} gives about {len(made)} different sentences, not {size}")
        made.update(zip(pair, (role, OPPOSITE[role]), strict=True))

    docs = [nlp.make_doc(text) for text in list(made)[:size]]
    for index, (doc, label) in enumerate(zip(docs, made.values(), strict=False)):
        doc.cats = {name: float(role == label) for role, name in labels.items()}
        doc.user_data["finpuds.source"] = {"file": path.name, "document": index, "negated": index % 2 == 1}
    return docs
