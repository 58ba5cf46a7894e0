"""The launcher, in a clone where pip, uv and the program are stand-ins."""

import ast
import importlib.util
import json
import os
import shutil
import signal
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
pytestmark = pytest.mark.skipif(os.name == "nt", reason="the stand-ins are shell scripts")

PIP = """
import os, pathlib, sys, sysconfig
with open(pathlib.Path(__file__).with_name("installs"), "a") as log:
    print(sys.argv[-1], file=log)
if os.environ.get("PIP_SAYS"):
    sys.exit(os.environ["PIP_SAYS"])
if "--target" in sys.argv:
    folder = pathlib.Path(sys.argv[sys.argv.index("--target") + 1], "bin")
    folder.mkdir()
    (folder / "uv").symlink_to(os.environ["UV_STAND_IN"])
else:
    library = pathlib.Path(sysconfig.get_path("purelib"), "library")
    library.mkdir(exist_ok=True)
    (library / "__init__.py").touch()
"""
PROGRAM = """
import json, signal, sys, time
import library

def save(*_):
    time.sleep(0.5)  # Longer than subprocess waits before it kills an interrupted child.
    print("saved")
    sys.exit(7)

signal.signal(signal.SIGINT, save)
signal.signal(signal.SIGTERM, save)
print(json.dumps(sys.argv[1:]), flush=True)
if sys.argv[1:] == ["record"]:
    for _ in range(1000):  # A signal just before one long sleep would wait for its end.
        time.sleep(0.05)
"""


def write_script(path, body):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
    return path


@pytest.fixture
def launcher(tmp_path, monkeypatch):
    """start.py as a module, in a new clone, on a computer with nothing on PATH."""
    clone, stand_ins = tmp_path / "my clone", tmp_path / "stand-ins"
    clone.mkdir()
    stand_ins.mkdir()
    (clone / "pyproject.toml").write_text("first")
    for name, code in {"pip": PIP, "olfgui": PROGRAM, "pytest": PROGRAM}.items():
        (stand_ins / f"{name}.py").write_text(code)
    monkeypatch.setenv("PYTHONPATH", str(stand_ins))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    spec = importlib.util.spec_from_file_location("start", shutil.copy(ROOT / "start.py", clone))
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    module.USUAL_FOLDERS = []
    return module


@pytest.fixture
def environment(launcher):
    """A sound .venv with nothing installed."""
    venv.create(launcher.ENVIRONMENT, symlinks=True)
    (launcher.LIBRARIES / "pip.py").touch()
    return launcher.ENVIRONMENT


@pytest.fixture
def other_python(tmp_path, monkeypatch):
    """The launcher runs on a Python that has pip, and fails the probe."""
    body = f'[ "$1" = -m ] && exec "{sys.executable}" "$@"; exit 1'
    monkeypatch.setattr(sys, "executable", str(write_script(tmp_path / "bin" / "python", body)))


def start(launcher, *arguments):
    return subprocess.run(
        [sys.executable, launcher.__file__, *arguments], capture_output=True, text=True
    )


def test_every_file_names_the_same_python(launcher):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    assert (ROOT / ".python-version").read_text().strip() == launcher.VERSION
    assert project["requires-python"].startswith(f">={launcher.VERSION}")
    assert ast.parse((ROOT / "start.py").read_text("utf-8"), feature_version=(3, 8))


def test_it_installs_once_for_each_list_of_requirements(launcher, environment, tmp_path):
    assert json.loads(start(launcher, "popd", "a b.csv").stdout) == ["popd", "a b.csv"]
    assert start(launcher).stderr == ""
    assert json.loads(start(launcher, "--test", "-x").stdout)[:2] == ["-n", "auto"]
    assert start(launcher).stderr == ""
    (launcher.ROOT / "pyproject.toml").write_text("second")
    start(launcher)
    launcher.RECEIPT.write_bytes(b"")
    start(launcher)
    assert (tmp_path / "stand-ins" / "installs").read_text().split() == [".", ".[test]", ".", "."]


def test_a_file_in_the_users_folder_is_not_taken_for_a_library(launcher, environment, monkeypatch):
    monkeypatch.chdir(launcher.ROOT.parent)
    Path("library.py").write_text("raise SystemExit(1)")
    assert start(launcher).returncode == 0


def test_an_environment_whose_python_is_gone_is_made_again(launcher, environment):
    start(launcher)
    for link in (environment / "bin").glob("python*"):
        link.unlink()
        link.symlink_to("removed")
    assert start(launcher).stdout == "[]\n"


@pytest.mark.parametrize("damage", ["another Python", "no pip", "a lost library"])
def test_a_broken_environment_is_noticed(launcher, environment, monkeypatch, damage):
    launcher.set_up("")
    if damage == "another Python":
        launcher.PROBE = launcher.PROBE.replace(launcher.VERSION, "3.99")
    elif damage == "no pip":
        (launcher.LIBRARIES / "pip.py").unlink()
    else:
        shutil.rmtree(launcher.LIBRARIES / "library")
    made = []
    monkeypatch.setattr(launcher, "make_environment", lambda: made.append(True))
    launcher.set_up("")
    assert made


@pytest.mark.parametrize("place", ["later/python3.14", "later/python", "bin/py", "3.14.2/python3"])
def test_python_is_found_behind_a_shim_that_fails(
    launcher, other_python, tmp_path, monkeypatch, place
):
    place = place.replace("3.14", launcher.VERSION)
    write_script(tmp_path / "bin" / f"python{launcher.VERSION}", "exit 127")
    write_script(tmp_path / "bin" / "python3", "echo Get Python from the store")
    monkeypatch.setenv("PATH", f"{tmp_path / 'bin'}:{tmp_path / 'later'}")
    launcher.USUAL_FOLDERS = [f"{tmp_path}/{launcher.VERSION}*"]
    assert launcher.find_python() is None
    option = f'[ "$1" = -{launcher.VERSION} ] && shift'
    write_script(tmp_path / place, f'{option}; exec "{sys._base_executable}" "$@"')
    assert Path(launcher.find_python()).samefile(sys._base_executable)


@pytest.mark.parametrize("place", ["bin/uv", "from-pip/uv"])
def test_a_missing_python_is_downloaded_into_the_clone(
    launcher, other_python, tmp_path, monkeypatch, place
):
    folder = '"$UV_PYTHON_INSTALL_DIR/cpython-$4.1-linux/bin"'
    body = f'PATH={os.defpath}; mkdir -p {folder}; ln -s "{sys._base_executable}" {folder}/python3'
    monkeypatch.setenv("UV_STAND_IN", str(write_script(tmp_path / place, body)))
    launcher.download_python()
    assert Path(launcher.find_python()).samefile(sys._base_executable)
    assert [path.name for path in launcher.ROOT.glob(".*")] == [".python"]


@pytest.mark.parametrize("pip_says", ["", "No module named pip"])
def test_with_no_python_to_be_had_it_says_what_to_install(
    launcher, environment, other_python, tmp_path, monkeypatch, pip_says
):
    monkeypatch.setenv("UV_STAND_IN", str(write_script(tmp_path / "uv", "exit 2")))
    monkeypatch.setenv("PIP_SAYS", pip_says)
    with pytest.raises(SystemExit, match=f"apt install python{launcher.VERSION} "):
        launcher.make_environment()
    assert launcher.PYTHON.exists()


@pytest.mark.parametrize(
    ("pip_says", "advice"),
    [
        ("ERROR: No matching distribution found for osqp", "above says why"),
        ("Retrying (Retry(total=4, connect=None))\nERROR: Failed building wheel", "above says why"),
        ("Retrying (Retry(total=0, connect=None))\nERROR: No matching", "Check the connection"),
        ("OSError: [Errno 28] No space left on device", "is full"),
    ],
)
def test_a_failed_install_names_its_real_cause(
    launcher, environment, monkeypatch, pip_says, advice
):
    monkeypatch.setenv("PIP_SAYS", pip_says)
    failed = start(launcher)
    assert failed.returncode == 1 and failed.stdout == "" and pip_says in failed.stderr
    assert advice in failed.stderr.splitlines()[-1]
    monkeypatch.delenv("PIP_SAYS")
    assert start(launcher).returncode == 0


@pytest.mark.parametrize(
    ("windows", "ending"), [(False, "SIGINT"), (False, "SIGTERM"), (True, "SIGINT")]
)
def test_the_program_saves_when_the_launcher_is_told_to_end(launcher, environment, windows, ending):
    code = f"import start; start.WINDOWS = {windows}; start.main(['record'])"
    with subprocess.Popen(
        [sys.executable, "-c", code], cwd=launcher.ROOT, stdout=subprocess.PIPE, process_group=0
    ) as program:
        program.stdout.readline()
        send = os.killpg if ending == "SIGINT" else os.kill  # A terminal tells the whole group.
        send(program.pid, signal.Signals[ending])
        assert program.stdout.read() == b"saved\n"
    assert program.returncode == 7
