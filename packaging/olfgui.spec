# PyInstaller's recipe. Run it through build.py, which draws the icon and gathers the licences.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

from olfgui import __version__

here = Path(SPECPATH)
root = here.parent
icon = {"win32": "olfgui.ico", "darwin": "olfgui.icns"}.get(sys.platform)
icon = icon and str(root / "build" / icon)


def without_tests(name):
    return ".tests" not in name


analysis = Analysis(
    [str(here / "launch.py")],
    pathex=[str(root)],
    datas=[
        (str(root / "resources"), "olfgui/resources"),
        (str(root / "docs"), "olfgui/docs"),
        *collect_data_files("rdkit", includes=["Data/*.*"]),
        *collect_data_files("docx"),
    ],
    # Verbs, solvers and serial address handlers are loaded by name.
    hiddenimports=[
        module
        for package in ("olfgui", "cvxpy", "clarabel", "serial.urlhandler")
        for module in collect_submodules(package, without_tests)
    ],
    # readline is under the GPL. The others come with a developer's environment.
    excludes=["readline", "tkinter", "matplotlib", "pytest", "mypy", "statsmodels", "openpyxl"],
    # numba caches only what has a source file, and cvxpy lists its own folder. python-docx reaches
    # its templates through the folders of its modules.
    module_collection_mode={"olfgui": "py", "cvxpy": "pyz+py", "docx": "pyz+py"},
)
archive = PYZ(analysis.pure)


def program(name, console):
    options = {"exclude_binaries": True, "name": name, "console": console, "icon": icon}
    return EXE(archive, analysis.scripts, upx=False, **options)


# Windows and macOS keep windows and terminals apart, so the verbs get a program of their own.
programs = [program("olfgui", console=sys.platform == "linux")]
if sys.platform != "linux":
    programs.insert(0, program("olfgui-cli", console=True))
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="olfgui", upx=False)
if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="olfgui.app",
        icon=icon,
        version=__version__,
        info_plist={"CFBundleExecutable": "olfgui", "NSHighResolutionCapable": True},
    )
