"""Measures the review: how its steps scale, how quick the page is, and how well it measures the error rate."""

import json
import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import numpy as np
import psutil
import typer
from selenium import webdriver

from finpuds import api, formats
from finpuds.audit.decisions import earlier_decisions
from finpuds.audit.decisions.fingerprint import fingerprint
from finpuds.audit.findings import Findings, Issue, Kind, Mention, Sentence
from finpuds.report.review import write_review
from finpuds.report.review.sample import draw_sample
from finpuds.runs.folder import run_folder

app = typer.Typer(pretty_exceptions_enable=False)


@app.command()
def scaling(scales: list[int] = typer.Argument(None)) -> None:  # noqa: B008
    """Time `apply` on one long document, and a new audit's carrying over of rejected duplicates."""
    for scale in scales or [1, 10]:
        with tempfile.TemporaryDirectory() as scratch:
            data, folder = Path(scratch, "data.conll"), Path(scratch, "audit")
            findings = _entities(data, 20_000 * scale)
            _publish(replace(findings, issues=findings.issues[::2]), folder)
            table = _decided(folder, "accept")
            with _timed(f"apply, {10_000 * scale:,} decisions in one document"):
                assert api.apply(data, table, data.with_stem("out")).changed == 10_000 * scale
        with tempfile.TemporaryDirectory() as scratch:
            data, folder, copies = Path(scratch, "data.csv"), Path(scratch, "audit"), 2_000 * scale
            _publish(_duplicates(data, ["a"] * copies), folder)
            _decided(folder, "reject")
            shifted = _duplicates(data, ["b"] * copies + ["a"] * copies)  # no decision is at its old copy
            with _timed(f"a new audit's review files, {copies:,} rejected duplicates"):
                assert not _publish(shifted, folder).issues


@app.command()
def page(issues: int = 50_000) -> None:
    """Time the served page in Chromium, as the CPU time of the page's thread and of the server."""
    keystroke = (
        'document.body.dispatchEvent(new KeyboardEvent("keydown", {key: arguments[0], bubbles: true}))'
    )
    search = """const box = document.getElementById("search");
        box.value = arguments[0]; box.dispatchEvent(new Event("input", {bubbles: true}))"""
    with tempfile.TemporaryDirectory() as scratch, _chromium() as browser:
        folder = Path(scratch, "audit")
        findings = _entities(Path(scratch, "data.conll"), issues)
        with _timed("writing the review files"):
            _publish(findings, folder)
        print(f"report.html: {(folder / 'report.html').stat().st_size / 1e6:.0f} MB")
        del findings

        def busy() -> float:
            metrics = browser.execute_cdp_cmd("Performance.getMetrics", {})["metrics"]
            return next(1000 * float(metric["value"]) for metric in metrics if metric["name"] == "ThreadTime")

        def cost(script: str, argument: str) -> float:
            before = busy()
            browser.execute_script(f"{script}; document.body.offsetHeight", argument)  # with its layout
            return busy() - before

        def until_saved() -> None:
            while (
                browser.execute_script("return document.getElementById('saved').textContent") != "All saved"
            ):
                time.sleep(0.1)

        def keys(when: str) -> None:
            browser.get("about:blank")
            before = _browser_seconds()
            with _timed(f"serving the page, {when}"):
                browser.get(server.url)
            browser.execute_cdp_cmd("Performance.enable", {})
            print(f"opening it: {_browser_seconds() - before:.1f} CPU s in all of the browser's processes")
            cost(keystroke, "j")
            taken = [cost(keystroke, key) for key in "ra" * 10]
            print(f"a decision: median {np.median(taken):.0f} ms, at most {max(taken):.0f} ms")
            until_saved()
            with _timed("saving one"):
                cost(keystroke, "3")
                until_saved()

        with api.review(folder, browser=False) as server:
            keys("nothing decided")
            print(f"a search: at most {max(cost(search, text) for text in ('n', 'nr', 'nr 1', '')):.0f} ms")
            cost(keystroke, "n")
            print(f"accepting all alike: {cost(keystroke, 'm'):.0f} ms")
            until_saved()
            keys(browser.find_element("id", "counts").text)


@app.command()
def coverage(sets: list[Path], answers: int = 200, runs: int = 1000) -> None:
    """Let a reviewer who knows the trusted labels answer the sample, and check the page's intervals.

    Each of SETS is an .npz file with a `scores` and a `wrong` for each sentence. For the errors that are
    left, the reviewer has also been through the 5% of sentences with the highest scores.
    """
    source = (files("finpuds.report") / "templates" / "review" / "estimate.js").read_text("utf-8")
    print("| Set | Size | Wrong | Mean estimate | Mean width | Holds the rate | Holds the errors left |")
    with _chromium() as browser:
        for path in sets:
            scores, wrong = (np.load(path)[name] for name in ("scores", "wrong"))
            top = np.argsort(-scores, kind="stable")[: len(scores) // 20]
            reviews = [_answered(scores, wrong, top, answers, seed) for seed in range(runs)]
            script = f"{source}; return JSON.parse(arguments[0]).map((review) => estimate(...review))"
            found = browser.execute_script(script, json.dumps(reviews))
            rate, left = (np.array([own[name] for own in found]) for name in ("rate", "left"))
            remaining = wrong.sum() - np.array([corrected for _, corrected in reviews])
            holds_rate = (rate[:, 1] <= wrong.mean() + 1e-12) & (wrong.mean() <= rate[:, 2] + 1e-12)
            holds_left = (left[:, 1] <= remaining) & (remaining <= left[:, 2])
            shares = [wrong, rate[:, 0], rate[:, 2] - rate[:, 1], holds_rate, holds_left]
            print(
                f"| {path.name.partition('.')[0]} | {len(wrong):,} | "
                + " | ".join(f"{x.mean():.1%}" for x in shares)
                + " |"
            )


def _answered(
    scores: np.ndarray, wrong: np.ndarray, top: np.ndarray, answers: int, seed: int
) -> tuple[list[dict[str, int]], int]:
    sizes, sample = draw_sample(scores, seed)
    sentences, strata = np.array(sample[:answers]).T
    counts = [
        {
            "size": size,
            "answered": int((strata == n).sum()),
            "wrong": int(wrong[sentences[strata == n]].sum()),
        }
        for n, size in enumerate(sizes)
    ]
    return counts, int(wrong[np.union1d(top, sentences)].sum())


def _entities(path: Path, size: int) -> Findings:
    """Write one document, and return findings with the same issue in each of its sentences."""
    texts = [f"Ravnsø får skole nr {number} i det nye kvarter ved havnen ." for number in range(size)]
    lines = (text.replace(" ", " O\n").replace("Ravnsø O", "Ravnsø B-ORG") + " O\n\n" for text in texts)
    path.write_text("-DOCSTART- O\n\n" + "".join(lines), "utf-8")
    sentences, offset = [], 0
    given, suggested = (Mention(0, 1, "ORG"),), (Mention(0, 1, "LOC"),)
    for number, text in enumerate(texts):
        words = tuple(text.split())
        starts = (0, *(index + 1 for index, character in enumerate(text) if character == " "))
        sentences.append(Sentence(str(path), 0, offset, 3 + 13 * number, text, words, starts, given))
        offset += len(text) + 1
    reason = "labelled ORG here, but it reads as LOC (90%)"
    issues = [
        Issue(n, 0, 1, s.line, Kind.WRONG_TYPE, given, suggested, 0.9, reason)
        for n, s in enumerate(sentences)
    ]
    return _findings(path, "entities", ("LOC", "ORG", "PER"), sentences, issues, np.arange(size))


def _duplicates(path: Path, labels: list[str]) -> Findings:
    """Write copies of one text, and return findings that suggest "b" for each "a"."""
    path.write_text("text,label\n" + "".join(f"tak,{label}\n" for label in labels), "utf-8")
    sentences = [
        Sentence(str(path), number, 0, number + 2, "tak", ("tak",), (0,), (Mention(0, 1, label),))
        for number, label in enumerate(labels)
    ]
    issues = [
        Issue(number, 0, 1, own.line, Kind.DUPLICATES, own.given, (Mention(0, 1, "b"),), 0.5, "")
        for number, own in enumerate(sentences)
        if labels[number] == "a"
    ]
    return _findings(path, "categories", ("a", "b"), sentences, issues, np.zeros(len(labels), dtype=int))


def _findings(
    path: Path,
    task: str,
    labels: tuple[str, ...],
    sentences: list[Sentence],
    issues: list[Issue],
    equal: np.ndarray,
) -> Findings:
    fingerprints = {str(path): fingerprint(formats.read(path, formats.BareLanguage("xx")))}
    return Findings(task, False, labels, sentences, issues, fingerprints, np.zeros(len(sentences)), equal)


def _publish(findings: Findings, folder: Path) -> Findings:
    with run_folder(folder, "audit") as run, run.publish(inputs=[]) as staging:
        return write_review(findings, earlier_decisions(folder), staging)


def _decided(folder: Path, decision: str) -> Path:
    rows = [{"id": row["id"], "decision": decision} for _, row in formats.read_rows(folder / "issues.csv")]
    formats.write_rows(rows, folder / "issues.csv", for_spreadsheet=True)
    return folder / "issues.csv"


@contextmanager
def _timed(what: str) -> Iterator[None]:
    began = time.process_time()
    yield
    print(f"{what}: {time.process_time() - began:.2f} CPU s")


def _browser_seconds() -> float:
    return sum(sum(process.cpu_times()[:4]) for process in psutil.Process().children(recursive=True))


def _chromium() -> webdriver.Chrome:
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    flags = ["headless", "window-size=1200,1000", "disable-gpu", "disable-component-update"]
    for flag in flags + ["no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0):
        options.add_argument(f"--{flag}")
    return webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver")))


if __name__ == "__main__":
    app()
