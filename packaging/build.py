"""Build the stand-alone app into dist/, and run its self-check. See docs/installation.md."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from licences import licence_text

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
ICON = ROOT / "resources" / "icon.svg"


def main() -> None:
    build, dist = ROOT / "build", ROOT / "dist"
    build.mkdir(exist_ok=True)
    draw_icons(build)
    recipe = [str(HERE / "olfgui.spec"), "--noconfirm", "--log-level=WARN"]
    subprocess.run([sys.executable, "-m", "PyInstaller", *recipe], check=True, cwd=ROOT)
    app = dist / "olfgui"
    beside = dist if sys.platform == "darwin" else app  # A signed bundle must not change.
    (beside / "THIRD-PARTY-LICENCES.txt").write_text(licence_text(build / "olfgui"), "utf-8")
    if sys.platform == "linux":
        shutil.copy(ICON, app / "olfgui.svg")
        shutil.copy(HERE / "olfgui.desktop", app)
        shutil.copy(HERE / "add-to-menu.sh", app)
    program = app / ("olfgui" if sys.platform == "linux" else "olfgui-cli")
    with tempfile.TemporaryDirectory() as elsewhere:
        subprocess.run([program, "--self-check"], check=True, cwd=elsewhere)
    print(f"The app is in {dist}.")


def draw_icons(folder: Path) -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    from PySide6.QtCore import QSize
    from PySide6.QtGui import QImageReader

    for name, pixels in (("olfgui.ico", 256), ("olfgui.icns", 512)):
        reader = QImageReader(str(ICON))
        reader.setScaledSize(QSize(pixels, pixels))
        if not reader.read().save(str(folder / name)):
            raise OSError(f"{name} could not be drawn")


if __name__ == "__main__":
    main()
