import re
from importlib import import_module
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLES = {
    f"{page.name} {number}": code
    for page in [*PAGES, ROOT / "tests" / "released_examples.md"]
    for number, code in enumerate(re.findall(r"(?s)```python\n(.*?)```", page.read_text("utf-8")))
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_python_examples_run_without_any_file(name, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("OLFGUI_DATA", raising=False)
    exec(EXAMPLES[name], {})
    assert capsys.readouterr().out.strip()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
            assert anchor in [re.sub(r"[^\w\- ]", "", text).replace(" ", "-") for text in headings]


def test_the_stable_names_exist_and_functions_are_documented():
    sections = (ROOT / "docs" / "python.md").read_text("utf-8").split("\n## ")[1:]
    for section in sections:
        package = import_module(re.search(r"`(.*?)`", section)[1])
        functions = re.findall(r"(?m)^\| `(\w+)\(", section)
        types = re.findall(r"`(\w+)`", section.partition("\nTypes: ")[2])
        assert functions + types and {*functions, *types} <= set(package.__all__)
        assert [name for name in functions if not getattr(package, name).__doc__] == []
