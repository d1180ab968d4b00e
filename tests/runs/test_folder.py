import errno
import json
import shutil

import pytest

from finpuds.errors import DiskFullError, FinpudsError
from finpuds.runs.atomic import atomic
from finpuds.runs.folder import FORMAT_VERSION, finished_manifest, run_folder
from finpuds.runs.outputs import output_file


def publish(path, files, inputs=()):
    with run_folder(path, "audit") as folder, folder.publish(inputs=inputs, seed=3) as staging:
        for name, text in files.items():
            (staging / name).parent.mkdir(exist_ok=True)
            (staging / name).write_text(text)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(RuntimeError), atomic(tmp_path / "a") as scratch:
        scratch.write_text("half")
        raise RuntimeError
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_the_manifest_records_format_inputs_seed_and_versions(tmp_path):
    (data := tmp_path / "data").write_text("")
    publish(tmp_path / "out", {"a": "1"}, [data])
    manifest = finished_manifest(tmp_path / "out", "audit")
    assert manifest["finpuds_format"] == FORMAT_VERSION
    assert manifest["inputs"][str(data)].startswith("e3b0c442")
    assert manifest["seed"] == 3
    assert {"finpuds", "spacy", "torch"} <= set(manifest["packages"])


def test_a_new_run_removes_only_the_last_runs_files(tmp_path):
    publish(tmp_path, {"a": "1", "model/b": "2"})
    (tmp_path / "model" / "notes").write_text("mine")
    publish(tmp_path, {"model/c": "3"})
    assert sorted(path.name for path in (tmp_path / "model").iterdir()) == ["c", "notes"]
    assert not (tmp_path / "a").exists()


def test_a_result_that_was_edited_is_kept(tmp_path):
    publish(tmp_path, {"issues.csv": "1"})
    (tmp_path / "issues.csv").write_text("my notes")
    publish(tmp_path, {"issues.csv": "2"})
    assert sorted(path.read_text() for path in tmp_path.glob("issues*.csv")) == ["2", "my notes"]


@pytest.mark.parametrize("name", ["issues.csv", "manifest.json"])
def test_someone_elses_file_is_never_replaced(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(FinpudsError, match=name):
        publish(tmp_path, {"issues.csv": "1"})
    assert (tmp_path / name).read_text() == "{}"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"finpuds_format": 99}, "upgrade"),
        ({"kind": "model"}, "holds a"),
        ({"files": {"../x": []}}, "outside"),
    ],
)
def test_a_folder_that_is_not_this_runs_to_write_is_refused(tmp_path, change, message):
    publish(tmp_path, {"a": "1"})
    manifest = tmp_path / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(FinpudsError, match=message):
        publish(tmp_path, {"a": "2"})


def test_an_output_replaces_only_what_we_wrote(tmp_path):
    def write(text, **options):
        with output_file(target, inputs=[], **options) as scratch:
            scratch.write_text(text)

    target = tmp_path / "out.csv"
    write("first")
    write("second")
    target.write_text("edited by the user")
    with pytest.raises(FinpudsError, match="--overwrite"):
        write("third")
    assert target.read_text() == "edited by the user"
    write("third", overwrite=True)
    assert target.read_text() == "third"


def test_a_users_copy_of_an_output_is_not_replaced(tmp_path):
    with output_file(tmp_path / "out.csv", inputs=[]) as scratch:
        scratch.write_text("result")
    backup = shutil.copy2(tmp_path / "out.csv", tmp_path / "backup.csv")
    with pytest.raises(FinpudsError, match="--overwrite"), output_file(backup, inputs=[]):
        pass


def test_an_output_is_written_though_the_cache_cannot_be(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("FINPUDS_CACHE", str(tmp_path / "file" / "cache"))
    with output_file(tmp_path / "out.csv", inputs=[]) as scratch:
        scratch.write_text("result")
    assert (tmp_path / "out.csv").read_text() == "result"


@pytest.mark.parametrize("blamed", [(), ("source.csv",)])
def test_a_full_disk_is_blamed_on_what_was_being_written(tmp_path, blamed):
    with pytest.raises(DiskFullError) as raised, output_file(tmp_path / "out.csv", inputs=[]):
        raise OSError(errno.ENOSPC, "No space left on device", *blamed)
    assert raised.value.filename == str(tmp_path / "out.csv")


def test_an_output_is_never_the_input(tmp_path):
    (data := tmp_path / "in.csv").write_text("x")
    (link := tmp_path / "link.csv").symlink_to(data)
    with (
        pytest.raises(FinpudsError, match="also the input"),
        output_file(link, inputs=[data], overwrite=True),
    ):
        pass
