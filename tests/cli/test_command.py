import inspect
import subprocess
import sys
from importlib import import_module
from importlib.metadata import distribution
from pkgutil import walk_packages

import catalogue
import pytest
from typer.testing import CliRunner

import finpuds
from finpuds import api
from finpuds.cli import app


def imports_of(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "finpuds", *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    return {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}


def test_help_imports_nothing_heavy():
    imported = imports_of("--help")
    assert "typer" in imported
    assert not imported & {"torch", "spacy", "numpy"}


def test_converting_needs_no_torch(sample, tmp_path):
    source = sample / "sentiment_train.csv"
    imported = imports_of("convert", source, tmp_path / "texts.spacy", "--lang", "da")
    assert "spacy" in imported
    assert not imported & {"torch.nn", "transformers"}


def test_each_command_has_its_function():
    names = {command.callback.__name__ for command in app.registered_commands}
    assert names == set(api.__all__) - {"load_audit", "preview"}


def documented_functions():
    for module in walk_packages(finpuds.__path__, "finpuds."):
        import_module(module.name)
    points = [point for point in distribution("finpuds").entry_points if point.group != "console_scripts"]
    return {point.name: point.load() for point in points} | {name: getattr(api, name) for name in api.__all__}


def test_every_public_function_describes_its_parameters_and_has_an_example():
    lacking = {
        name: missing
        for name, function in documented_functions().items()
        for wanted in [[">>>", *inspect.signature(function).parameters]]
        if (missing := [w for w in wanted if w not in ("nlp", "name") and w not in (function.__doc__ or "")])
    }
    assert lacking == {}


def test_everything_registered_has_an_entry_point():
    for module in walk_packages(finpuds.__path__, "finpuds."):
        import_module(module.name)
    registered = {
        ("_".join(key[:-1]), key[-1]) for key in catalogue.REGISTRY if key[-1].startswith("finpuds.")
    }
    declared = {
        (point.group, point.name) for point in distribution("finpuds").entry_points if "." in point.name
    }
    assert registered == declared


def test_bad_input_is_one_line_with_file_and_line(start, tmp_path):
    (data := tmp_path / "data.jsonl").write_text('{"text": "a", "label": "b"}\n{"text": \n')
    process = start("convert", data, tmp_path / "out.csv", "--lang", "da")
    (line,) = process.communicate()[0].splitlines()
    assert process.returncode == 1
    assert line.startswith(f"Error: {data}, line 2: ")
    assert list(tmp_path.iterdir()) == [data]


def test_a_files_escape_codes_are_spelt_out_in_messages(start, tmp_path):
    (data := tmp_path / "data.csv").write_text("id,\x1b[2Jnavn\n1,2\n")
    output = start("convert", data, tmp_path / "out.jsonl", "--lang", "da").communicate()[0]
    assert "\x1b" not in output
    assert "\\x1b[2Jnavn" in output


@pytest.mark.parametrize("colour", [False, True])
def test_a_preview_shows_users_text_as_text(tmp_path, colour):
    (data := tmp_path / "data.csv").write_text(
        "text,label\n" + "[bold]rigtig god\x1b[2J mad og meget mere,a\n" * 9
    )
    result = CliRunner().invoke(
        app, ["augment", str(data), "--lang", "da", "--policy", "light", "--preview"], color=colour
    )
    assert result.exit_code == 0
    assert "\x1b[2J" not in result.output
    assert ("\x1b[32m" in result.output) == colour
    assert colour or "- [bold]rigtig" in result.output


def test_output_that_the_terminal_cannot_spell_is_no_error(start, sample, tmp_path):
    arguments = ("convert", sample / "sentiment_test.csv", tmp_path / "blå.jsonl", "--lang", "da")
    process = start(*arguments, env={"PYTHONIOENCODING": "ascii"})
    assert process.communicate()[0].endswith("bl\\xe5.jsonl\n")
    assert process.returncode == 0
