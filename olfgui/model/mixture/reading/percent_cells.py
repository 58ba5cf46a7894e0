"""The cells that a workbook shows as percentages. It stores 10% as 0.1, which looks like 0.1%."""

import re
import zipfile
from pathlib import Path
from xml.etree import ElementTree

_BUILT_IN = {"9", "10"}
_LITERAL = re.compile(r'"[^"]*"|\\.')


def percent_cells(path: Path, sheet: str) -> frozenset[str] | None:
    """References such as "B2". None for a kind of workbook whose formats are not read."""
    try:
        with zipfile.ZipFile(path) as book:
            styles = ElementTree.fromstring(book.read("xl/styles.xml"))
            formats = _BUILT_IN | {
                each.attrib["numFmtId"]
                for each in styles.iterfind("{*}numFmts/*")
                if "%" in _LITERAL.sub("", each.attrib["formatCode"])
            }
            percent = {
                str(number)
                for number, style in enumerate(styles.iterfind("{*}cellXfs/*"))
                if style.get("numFmtId") in formats
            }
            if not percent:
                return frozenset()
            cells = _parsed(book, _member(book, sheet)).iterfind("{*}sheetData/*/*")
            return frozenset(cell.attrib["r"] for cell in cells if cell.get("s") in percent)
    except zipfile.BadZipFile, KeyError, ElementTree.ParseError:
        return None


def _member(book: zipfile.ZipFile, sheet: str) -> str:
    sheets = _parsed(book, "xl/workbook.xml").iterfind("{*}sheets/*")
    links = {s.get("name"): v for s in sheets for key, v in s.items() if key.endswith("}id")}
    targets = {r.get("Id"): r.attrib["Target"] for r in _parsed(book, "xl/_rels/workbook.xml.rels")}
    return "xl/" + targets[links[sheet]].removeprefix("/xl/")


def _parsed(book: zipfile.ZipFile, member: str) -> ElementTree.Element:
    return ElementTree.fromstring(book.read(member))
