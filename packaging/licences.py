"""The licences of everything that the stand-alone app contains."""

import ast
import re
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from pathlib import Path

LICENCE_FILE = re.compile(r"(LICEN[CS]E|COPYING|NOTICE)", re.IGNORECASE)
QT_NOTE = (
    "Qt and PySide6 are used unchanged under the GNU LGPL 3.0, as separate libraries that you may "
    "replace. Their source is at https://download.qt.io/ and the licence at "
    "https://www.gnu.org/licenses/lgpl-3.0.txt."
)


def licence_text(work: Path) -> str:
    """`work` is PyInstaller's folder, whose tables list each file that it took."""
    modules = ast.literal_eval((work / "PYZ-00.toc").read_text("utf-8"))[1]
    others = ast.literal_eval((work / "COLLECT-00.toc").read_text("utf-8"))[0]
    taken = {Path(source) for _name, source, _kind in [*modules, *others]}
    homes = [Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)]
    python = next(path for home in homes if (path := home / "LICENSE.txt").is_file())
    sections = {f"Python {sys.version.split()[0]}": python.read_text("utf-8"), "Qt": QT_NOTE}
    for package in metadata.distributions():
        files = [Path(str(package.locate_file(file))) for file in package.files or ()]
        if package.name != "olfgui" and not taken.isdisjoint(files):
            sections[f"{package.name} {package.version}"] = _terms(package, files)
            taken.difference_update(files)
    sections |= _system_terms(taken)
    return "".join(f"{'=' * 79}\n{name}\n\n{text}\n\n" for name, text in sections.items())


def _terms(package: metadata.Distribution, files: list[Path]) -> str:
    stated = [
        line
        for key in ("License-Expression", "License", "Classifier")
        for line in package.metadata.get_all(key, ())
        if key != "Classifier" or line.startswith("License")
    ]
    texts = [
        path.read_text("utf-8", "replace")
        for path in files
        if LICENCE_FILE.match(path.name) and path.suffix not in (".py", ".pyc")
    ]
    return "\n\n".join(dict.fromkeys([*stated, *texts]))


def _system_terms(files: set[Path]) -> dict[str, str]:
    """On Debian and its kin, of the system's libraries that were copied in."""
    if not shutil.which("dpkg"):
        return {}
    patterns = [f"*/{path.name}" for path in files if path.parts[1:2] in [("usr",), ("lib",)]]
    found = subprocess.run(["dpkg", "-S", *patterns], capture_output=True, text=True).stdout
    notices = [
        Path("/usr/share/doc", line.split(":")[0], "copyright") for line in found.splitlines()
    ]
    notices += [
        Path("/usr/share/common-licenses", name) for name in ("LGPL-2.1", "LGPL-3", "GPL-3")
    ]
    return {
        path.parent.name if path.name == "copyright" else path.name: path.read_text("utf-8")
        for path in sorted(notices)
        if path.is_file()
    }
