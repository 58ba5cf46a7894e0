"""Set olfgui up in the folder .venv, if that is still to do, and start it.

python start.py [arguments]         the program
python start.py --test [arguments]  the tests

The user's own Python runs this file, so it keeps to what 3.8 has and imports nothing of olfgui.
"""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

VERSION = "3.14"
WINDOWS = os.name == "nt"
ROOT = Path(__file__).resolve().parent
DOWNLOADS = ROOT / ".python"
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if WINDOWS else "bin/python")
LIBRARIES = ENVIRONMENT / ("Lib" if WINDOWS else f"lib/python{VERSION}") / "site-packages"
RECEIPT = ENVIRONMENT / "installed.json"

# Where installers put Python without always adding it to PATH.
USUAL_FOLDERS = (
    [
        f"$LOCALAPPDATA/Programs/Python/Python{VERSION.replace('.', '')}*",
        f"$LOCALAPPDATA/Python/pythoncore-{VERSION}*",
        f"$ProgramFiles/Python{VERSION.replace('.', '')}*",
        f"$APPDATA/uv/python/cpython-{VERSION}*",
    ]
    if WINDOWS
    else [
        "/usr/bin",
        "/usr/local/bin",
        "/opt/homebrew/bin",
        "/opt/local/bin",
        f"/Library/Frameworks/Python.framework/Versions/{VERSION}/bin",
        "~/.local/bin",
        f"~/.local/share/uv/python/cpython-{VERSION}*/bin",
        f"~/.pyenv/versions/{VERSION}*/bin",
    ]
)
# The libraries are built for the standard 64-bit CPython only. Debian's lacks ensurepip at first.
PROBE = f"""
import importlib.util, json, sys, sysconfig
assert sys.implementation.name == "cpython" and sysconfig.get_python_version() == "{VERSION}"
assert sys.maxsize > 2**32 and not sysconfig.get_config_var("Py_GIL_DISABLED")
assert importlib.util.find_spec(sys.argv[1])
print(json.dumps(sys._base_executable))
"""
HOW_TO_INSTALL = f"""\
olfgui needs Python {VERSION}, and could neither find nor download it.
Install it beside the Python that you have, and run the same command again.
  Windows or macOS:  the 64-bit installer of Python {VERSION} from https://www.python.org/downloads/
  Debian or Ubuntu:  sudo apt install python{VERSION} python{VERSION}-venv
  Fedora:            sudo dnf install python{VERSION}
  Any system:        uv python install {VERSION}, with uv from https://docs.astral.sh/uv/"""


def say(text: str) -> None:
    """Standard output is the program's, and may be JSON."""
    print(text, file=sys.stderr, flush=True)


def base_python(command: list[str | Path], with_module: str) -> str | None:
    """The interpreter behind `command`, if it runs, suits olfgui and has the module."""
    with suppress(OSError, ValueError, subprocess.SubprocessError):
        probe = [*command, "-I", "-c", PROBE, with_module]
        quiet = subprocess.DEVNULL
        return json.loads(subprocess.check_output(probe, stdin=quiet, stderr=quiet, timeout=120))
    return None


def python_commands() -> Iterator[list[str | Path]]:
    """Whatever may start the right Python. A name proves nothing: a shim can exist and fail."""
    yield [sys.executable]
    if launcher := shutil.which("py"):
        yield [launcher, f"-{VERSION}"]
    folders = [Path(folder) for folder in os.get_exec_path() if folder]
    for pattern in USUAL_FOLDERS:
        with suppress(OSError, RuntimeError):  # There may be no home folder.
            path = Path(os.path.expandvars(pattern)).expanduser()
            if path.anchor:
                folders += Path(path.anchor).glob(str(path.relative_to(path.anchor)))
    folders += DOWNLOADS.glob("cpython-*" if WINDOWS else "cpython-*/bin")
    for name in (f"python{VERSION}", "python3", "python"):
        for folder in dict.fromkeys(folders):
            if program := shutil.which(name, path=str(folder)):
                yield [program]


def find_python() -> str | None:
    return next(filter(None, (base_python(each, "ensurepip") for each in python_commands())), None)


def download_python() -> None:
    """Into the clone, through uv, so that nothing else on the computer changes."""
    say(f"olfgui needs Python {VERSION}. Downloading it into {DOWNLOADS}.")
    settings = {
        "UV_PYTHON_INSTALL_DIR": str(DOWNLOADS),
        "UV_PYTHON_INSTALL_BIN": "0",
        "UV_PYTHON_INSTALL_REGISTRY": "0",
    }

    def install_with(uv: str | None) -> bool:
        if not uv:
            return False
        # What an earlier try left has failed the probe, but uv would take it as installed.
        command = [uv, "python", "install", "--reinstall", VERSION]
        return not subprocess.call(command, env={**os.environ, **settings}, stdout=sys.stderr)

    if not install_with(shutil.which("uv")):
        with tempfile.TemporaryDirectory(prefix=".uv-", dir=ROOT) as folder:
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--only-binary=:all:"]
            subprocess.call([*pip, "--target", folder, "uv"], stdout=sys.stderr)
            install_with(shutil.which("uv", path=str(Path(folder, "bin"))))


def make_environment() -> None:
    """The old one goes only once there is a Python for the new one."""
    python = find_python()
    if not python:
        download_python()
        python = find_python() or sys.exit(HOW_TO_INSTALL)
    if subprocess.call([python, "-I", "-m", "venv", "--clear", ENVIRONMENT], stdout=sys.stderr):
        sys.exit(f"{ENVIRONMENT} could not be made. The message above says why.")


def install_libraries(extras: str) -> None:
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--prefer-binary", "--editable", f".{extras}"]
    result = subprocess.run(pip, cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if result.returncode:
        output = result.stdout.decode(errors="replace")
        say(output)
        sys.exit(f"The libraries could not be installed. {advice_for(output)}")


def advice_for(pip_output: str) -> str:
    """Names a cause only where pip has. A connection that worked on a later try is none."""
    if "[Errno 28]" in pip_output or "[WinError 112]" in pip_output:
        return "The disk or the temporary folder is full. Free 2 GB, and try again."
    if "Retry(total=0" in pip_output or "Max retries exceeded" in pip_output:
        return "Their server could not be reached. Check the connection, and try again."
    return "The message above says why."


def set_up(extras: str) -> None:
    """Install, unless these very requirements are installed for this folder and still there."""
    requirements = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    try:
        installed_requirements, installed_extras, names = json.loads(RECEIPT.read_bytes())
    except (OSError, ValueError):
        installed_requirements, installed_extras, names = "", "", []
    usable = base_python([PYTHON], "pip") and all((LIBRARIES / name).exists() for name in names)
    if usable and installed_requirements == requirements and extras in ("", installed_extras):
        return
    say("Setting olfgui up. This takes a few minutes, once.")
    if not usable:
        make_environment()
    RECEIPT.unlink(missing_ok=True)
    install_libraries(extras)
    # Only packages: other names hold versions, which an upgrade by hand would change.
    names = sorted(path.parent.name for path in LIBRARIES.glob("*/__init__.py"))
    RECEIPT.write_text(json.dumps([requirements, extras, names]))


def hand_over(arguments: list[str]) -> NoReturn:
    """Let the program have Ctrl+C and SIGTERM, so that a recording saves before it ends."""
    # -P keeps a file in the user's folder from being taken for a library.
    command = [str(PYTHON), "-P", "-m", *arguments]
    if not WINDOWS:
        os.execv(PYTHON, command)
    # Windows has no real exec, but sends Ctrl+C to every process of the console: only wait.
    for name in ("SIGINT", "SIGBREAK"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: None)
    sys.exit(subprocess.call(command))


def main(arguments: list[str]) -> NoReturn:
    testing = arguments[:1] == ["--test"]
    # As an exception, it also ends a running pip.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        set_up("[test]" if testing else "")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    except OSError as error:
        sys.exit(f"olfgui could not be set up in {ROOT}: {error.strerror or error}.")
    if not testing:
        hand_over(["olfgui", *arguments])
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    if os.environ.get("OLFGUI_DATA"):
        os.environ["OLFGUI_DATA"] = str(Path(os.environ["OLFGUI_DATA"]).resolve())
    os.chdir(ROOT)
    hand_over(["pytest", "-n", "auto", "--maxprocesses=8", "--dist=worksteal", *arguments[1:]])


if __name__ == "__main__":
    main(sys.argv[1:])
