"""The workflows, through `spacy project run`, in a folder with spaces and æøå in its name."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from weasel.util import load_project_config

ROOT = Path(__file__).parents[2]


@pytest.fixture
def project(tmp_path):
    folder = tmp_path / "blå bær"
    for name in ("scripts", "configs", "corpus/sample", "components"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(ROOT / "project.yml", folder)
    return folder


def run(project, workflow, **variables):
    options = [str(part) for name, value in variables.items() for part in (f"--vars.{name}", value)]
    command = [sys.executable, "-m", "spacy", "project", "run", workflow, ".", *options]
    result = subprocess.run(command, cwd=project, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return result.returncode, result.stdout


def test_both_pipelines_run_on_own_files_and_only_what_changed_runs_again(project, sample, encoder):
    shutil.copy(sample / "sentiment_test.csv", project / "mine tekster å.csv")
    (project / "mine navne ø").mkdir()
    shutil.copy(sample / "ner_test.conll", project / "mine navne ø" / "første del.conll")
    variables = {
        "train": "mine tekster å.csv",
        "test": "mine tekster å.csv",
        "ner_data": "mine navne ø",
        "out": "ud data æ",
        "policy": "configs/policies/light.cfg",
        "text_encoder": encoder,
        "ner_encoder": encoder,
        "clean": "true",
        "seeds": 1,
        "folds": 2,
    }
    code, output = run(project, "all", **variables)
    assert code == 0, output
    assert "Open ud data æ/ner/audit/report.html" in output.splitlines()[-1]
    out = project / "ud data æ"
    assert len(json.loads((out / "sentiment" / "comparison.json").read_bytes())["variants"]) == 3
    assert "CleaningTokenizer" in (out / "sentiment" / "model-best" / "config.cfg").read_text()
    assert "første del.conll" in (out / "ner" / "audit" / "sentences.csv").read_text(encoding="utf-8")

    (out / "ner" / "audit" / "report.html").unlink()
    code, output = run(project, "ner", **variables)
    assert code == 0, output
    assert re.findall(r"Skipping '(.*)'", output) == ["convert-entities", "make-folds", "train-folds"]
    assert (out / "ner" / "audit" / "report.html").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["assets/europarl/test.jsonl", "da"], "is missing; run `spacy project assets"),
        (["assets/dane", "da"], "assets/dane/train.jsonl is damaged"),
        (["project.yml", "da", "--test", "corpus/sample/sentiment_test.csv"], "mixed with the sample"),
    ],
)
def test_a_missing_or_damaged_input_stops_with_what_to_do(project, arguments, message):
    (project / "assets" / "dane").mkdir(parents=True)
    (project / "assets" / "dane" / "train.jsonl").write_text("404: Not Found")
    command = [sys.executable, "scripts/check_step.py", *arguments]
    result = subprocess.run(command, cwd=project, capture_output=True, text=True)
    assert result.returncode == 1
    assert message in result.stderr


def test_a_step_takes_its_arguments_as_windows_passes_them(project):
    shutil.copy(project / "corpus/sample/ner_test.conll", project / "mine navne.conll")
    config = load_project_config(project, overrides={"vars.ner_data": "mine navne.conll"})
    (script,) = next(step["script"] for step in config["commands"] if step["name"] == "convert-entities")
    _, *arguments = shlex.split(script, posix=False)
    assert '"mine navne.conll"' in arguments
    subprocess.run([sys.executable, *arguments], cwd=project, check=True)
    assert (project / "corpus/ner/000-mine navne.spacy").exists()


def test_a_value_that_spacy_cannot_pass_on_is_explained_for_every_variable(capsys):
    variables = load_project_config(ROOT)["vars"]
    for name in [name for name, value in variables.items() if isinstance(value, str) and name != "lang"]:
        for value in ("a$b", 'a"b', "C:\\data"):
            with pytest.raises(SystemExit):
                load_project_config(ROOT, overrides={f"vars.{name}": value})
            assert "a dollar sign" in capsys.readouterr().out


def test_the_distill_workflow_trains_a_teacher_and_its_student(project):
    small = (
        (project / "configs/entities/student.cfg").read_text().replace("min_steps = 800", "min_steps = 10")
    )
    (project / "small.cfg").write_text(small.replace("epochs = 6", "epochs = 1"))
    code, output = run(project, "distill", teacher_config="small.cfg", student_config="small.cfg", lang="xx")
    assert code == 0, output
    assert "words per CPU second" in output
