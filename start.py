"""Set olfgui up in the folder .venv, if that is still to do, and start it.

python start.py [arguments]         the program
python start.py --test [arguments]  the tests
"""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def set_up(extras: str) -> None:
    """Install, unless this very list of requirements is already installed for this folder."""
    stamp = ENVIRONMENT / f"installed{extras}"
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    if PYTHON.exists() and stamp.exists() and stamp.read_text() == wanted:
        return
    print("Setting olfgui up. This takes a few minutes, once.", file=sys.stderr)
    if subprocess.call([sys.executable, "-m", "venv", ENVIRONMENT], stdout=sys.stderr):
        sys.exit("Python cannot make an environment. On Debian or Ubuntu, install python3-venv.")
    install = [PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".{extras}"]
    if subprocess.call(install, cwd=ROOT, stdout=sys.stderr):
        sys.exit("The libraries could not be installed. Check the connection, and try again.")
    stamp.write_text(wanted)


def main(arguments: "list[str]") -> int:
    if sys.version_info < (3, 11):
        sys.exit("olfgui needs Python 3.11 or newer.")
    if arguments[:1] != ["--test"]:
        set_up("")
        return subprocess.call([PYTHON, "-m", "olfgui", *arguments])

    from olfgui.gui.system_libraries import missing_libraries_message

    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    if message := missing_libraries_message():
        sys.exit(message)
    if os.environ.get("OLFGUI_DATA"):
        os.environ["OLFGUI_DATA"] = str(Path(os.environ["OLFGUI_DATA"]).resolve())
    set_up("[test]")
    return subprocess.call([PYTHON, "-m", "pytest", *arguments[1:]], cwd=ROOT)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
