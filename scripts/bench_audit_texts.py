"""How well `finpuds audit` finds real errors in text categories, and what several annotators agree on."""

import time
from pathlib import Path

import numpy as np
import pandas as pd
import typer
from bench_audit_sets import ASSETS, ENTITY_SETS, OUT, TEXT_SETS, Data, read, report, wrong_rows
from cleanlab.multiannotator import get_label_quality_multiannotator
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_union

from finpuds import api

ENGLISH, OTHERS = "all-MiniLM-L6-v2", "paraphrase-multilingual-MiniLM-L12-v2"

app = typer.Typer(pretty_exceptions_enable=False)


@app.command()
def categories(data: Data = ASSETS, config: str = "frozen", out: Path = OUT) -> None:
    """Audit the four sets with real errors."""
    for known in TEXT_SETS:
        began = time.process_time()
        audit = api.audit(
            data / known.given, lang=known.lang, config=config, out=known.folder(out, config), workers=1
        )
        print(f"{time.process_time() - began:.0f} CPU s", end=", ")
        report(known, data, audit)


@app.command()
def baselines(data: Data = ASSETS) -> None:
    """cleanlab's recipe, and the same on TF-IDF: 1 less the given label's probability, in 5 folds."""
    for known in TEXT_SETS:
        units = read(data / known.given, known.lang)
        wrong, texts = (
            wrong_rows(units, read(data / known.trusted, known.lang)),
            [doc.text for doc in units.docs],
        )
        labels = units.given.argmax(axis=1)
        tfidf = make_union(
            TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True, min_df=2),
            TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, min_df=2),
        ).fit_transform(texts)
        for name, features, inverse_penalty in (
            ("recipe", _embedded(texts, known.lang), 1),
            ("TF-IDF", tfidf, 4),
        ):
            probs = _cross_validated(features, labels, inverse_penalty)
            doubt = 1 - probs[np.arange(len(labels)), labels]
            print(f"{known.name}, {name}: AP {average_precision_score(wrong, doubt):.3f}", flush=True)


@app.command()
def annotators(data: Data = ASSETS, config: str = "frozen", out: Path = OUT) -> None:
    """How often the consensus of three crowd workers is right, beside their vote and CROWDLAB on cleanlab's recipe."""
    path = data / "noisy_categories/weather.answers.csv"
    truth = pd.read_csv(data / TEXT_SETS[0].trusted).drop_duplicates("text").set_index("text").label
    audit = api.audit(
        path, lang="en", config=config, out=out / f"answers-{config}", annotator_column="annotator"
    )
    assert audit.consensus is not None
    ours = audit.consensus.set_index("text").label
    print(
        f"consensus: {(ours == truth[ours.index]).mean():.1%} of {len(ours)} texts; {audit.summary} {audit.agreement}"
    )

    answers = pd.read_csv(path)
    answers["number"], names = pd.factorize(answers.label, sort=True)
    table = answers.pivot_table("number", "text", "annotator", aggfunc="first")
    vote = answers.groupby("text").number.agg(lambda own: own.value_counts().index[0])[table.index].to_numpy()
    probs = _cross_validated(_embedded(list(table.index), "en"), vote, 1)
    crowdlab = get_label_quality_multiannotator(table, probs, verbose=False)["label_quality"].consensus_label
    for name, chosen in (("vote", vote), ("CROWDLAB", crowdlab.to_numpy())):
        print(f"{name}: {(names[chosen] == truth[table.index]).mean():.1%}")


@app.command()
def multilabel(data: Data = ASSETS, config: str = "frozen", out: Path = OUT, sentences: int = 1000) -> None:
    """Real noise with several labels per text: which entity types NoiseBench's labellings find in a sentence."""

    def types_in(path: Path) -> pd.DataFrame:
        units = read(path, "en")
        labels = [sorted({ent.label_ for ent in doc[start:end].ents}) for doc, start, end in units]
        cats = [{name: int(name in own) for name in units.task.labels} for own in labels]
        return pd.DataFrame({"text": map(" ".join, units.words), "cats": cats}).head(sentences)

    for known in ENTITY_SETS[:4]:
        given = types_in(data / known.given)
        wrong = (given.cats != types_in(data / known.trusted).cats).to_numpy()
        audit = api.audit(
            given, lang="en", config=config, out=out / f"types-{known.name}-{config}", workers=1
        )
        labels, probs = (np.load(audit.folder / f"{name}.npy") for name in ("labels", "pred_probs"))
        ours, plain = (
            average_precision_score(wrong, x)
            for x in (audit.findings.scores, abs(labels - probs).max(axis=1))
        )
        real = wrong[[issue.sentence for issue in audit.findings.issues]][: audit.likely]
        print(
            f"{known.name}: {wrong.mean():.0%} wrong, AP {ours:.3f}, self-confidence {plain:.3f}, "
            f"{len(real)} likely ({real.mean():.0%} real, with {real.sum() / wrong.sum():.0%} of the errors)",
            flush=True,
        )


def _embedded(texts: list[str], lang: str) -> np.ndarray:
    """Return sentence embeddings as sentence-transformers makes them."""
    import torch
    from transformers import AutoModel, AutoTokenizer

    name = f"sentence-transformers/{ENGLISH if lang == 'en' else OTHERS}"
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name).eval()
    order, parts = np.argsort([len(text) for text in texts]), []
    with torch.inference_mode():
        for batch in np.array_split(order, len(texts) // 32 + 1):
            inputs = tokenizer(
                [texts[i] for i in batch], padding=True, truncation=True, max_length=256, return_tensors="pt"
            )
            mask = inputs["attention_mask"][..., None]
            parts.append(torch.nn.functional.normalize((model(**inputs).last_hidden_state * mask).sum(dim=1)))
    return np.asarray(torch.cat(parts).numpy()[np.argsort(order)])


def _cross_validated(features: object, labels: np.ndarray, inverse_penalty: float) -> np.ndarray:
    model, folds = (
        LogisticRegression(C=inverse_penalty, max_iter=400),
        StratifiedKFold(5, shuffle=True, random_state=0),
    )
    return np.asarray(cross_val_predict(model, features, labels, cv=folds, method="predict_proba"))


if __name__ == "__main__":
    app()
