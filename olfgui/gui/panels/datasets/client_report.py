"""The report for a client: its title, logo and sections, beside what it will say."""

from dataclasses import replace
from functools import partial
from html import escape
from typing import Any

from PySide6.QtCore import QUrl
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QCheckBox, QLineEdit, QTextEdit, QVBoxLayout, QWidget

from olfgui.gui.framework.exports import Exporter
from olfgui.gui.framework.page import Page
from olfgui.gui.framework.query import NoAnswer, Query
from olfgui.gui.panels.datasets import product_map
from olfgui.gui.panels.datasets.state import GRACE_MS, NOTHING_LEFT, DatasetState
from olfgui.gui.reporting.client import (
    Drawings,
    logo_image,
    read_logo,
    rendered,
    write_client_report,
)
from olfgui.gui.widgets import dialogs
from olfgui.gui.widgets.controls import button
from olfgui.gui.widgets.layout import heading, label_for, row, splitter
from olfgui.gui.widgets.picture_file import Drawing
from olfgui.gui.widgets.text import with_tooltip
from olfgui.gui.workspace import Workspace
from olfgui.model.data.dataset import Dataset
from olfgui.model.errors import InputError
from olfgui.model.panel.study_settings import (
    CLIENT_REPORT_SETTINGS,
    STUDY_SETTINGS,
    ClientReportSettings,
    Section,
    chosen_liking,
)
from olfgui.report.client import SECTION_TITLES, ClientReport, client_report
from olfgui.report.headline import Headline
from olfgui.report.table import Table

GUIDE = (
    "It names no assessor. The test, the control and the map are those chosen on their own pages."
)


class ClientReportPage(Page[DatasetState]):
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._report: ClientReport | None = None
        self._drawings: Drawings = {}
        self.preview = with_tooltip(QTextEdit(readOnly=True), "What the report will say")
        self.title = with_tooltip(QLineEdit(maxLength=200), "The title on the first page")
        self.title.textEdited.connect(lambda text: self._change("the title", title=text))
        self.logo_button = button("Logo…", "Put a picture above the title", self._ask_logo)
        self.no_logo_button = button(
            "No logo", "Take the picture out", lambda: self._change("removing the logo", logo="")
        )
        self.pdf_button = button(
            "Save as PDF…", "Save the report to be read", partial(self.save, ".pdf", "PDF")
        )
        self.word_button = button(
            "Save for Word…", "Save the report to be edited", partial(self.save, ".docx", "Word")
        )
        side = QWidget()
        column = QVBoxLayout(side)
        column.addWidget(label_for("Title", self.title))
        column.addWidget(self.title)
        column.addWidget(row(self.logo_button, self.no_logo_button))
        column.addWidget(heading("Sections"))
        self.sections: dict[Section, QCheckBox] = {}
        for key, title in SECTION_TITLES.items():
            tip = "Untick to leave it out. It is gray if this study has nothing for it."
            self.sections[key] = box = with_tooltip(QCheckBox(title), tip)
            box.clicked.connect(partial(self._toggle, key))
            column.addWidget(box)
        column.addSpacing(10)
        column.addWidget(self.pdf_button)
        column.addWidget(self.word_button)
        column.addStretch()
        super().__init__(splitter(self.preview, side, 0.8))
        self.query = Query[ClientReport](self, "Making the report", grace_ms=GRACE_MS)
        self._exporter = Exporter(self, "Writing the report")

    @property
    def _settings(self) -> ClientReportSettings:
        return CLIENT_REPORT_SETTINGS.load(self._workspace.project)

    def present(self, state: DatasetState) -> Headline:
        dataset, study = state.dataset, STUDY_SETTINGS.load(self._workspace.project)
        if not dataset.ratings.values.size:
            raise NoAnswer(NOTHING_LEFT)
        warning, settings = self._workspace.problem_warning(), self._settings
        project = self._workspace.project
        source = project.datasets[chosen[0]] if (chosen := chosen_liking(project)) else None
        work = partial(client_report, dataset, study, warning, liking_source=source)
        question = (dataset, study, warning, source)
        report = self.query.require(question, work, subject=dataset.as_read)
        if report is not self._report:
            self._report, self._drawings = report, _drawings(dataset, report, study.biplot)
            self._images = {
                f"{key}{number}": rendered(drawing, self.devicePixelRatio())
                for key, own in self._drawings.items()
                for number, drawing in enumerate(own)
            }
        if self.needs_drawing(report, settings):
            self.title.setPlaceholderText(report.title)
            if self.title.text() != settings.title:
                self.title.setText(settings.title)
            self.no_logo_button.setEnabled(bool(settings.logo))
            available = {section.key for section in report.sections}
            for key, box in self.sections.items():
                box.setEnabled(key in available)
                box.setChecked(key in available - settings.left_out)
            self._show_preview(report.chosen(settings), settings.logo)
        return Headline(report.answer[0], GUIDE)

    def save(self, suffix: str, kind: str) -> None:
        if self._report is None or self.query.result is not self._report:
            self.refuse("The report is not ready yet.")
            return
        report, drawings, logo = (
            self._report.chosen(self._settings),
            self._drawings,
            self._settings.logo,
        )
        if path := dialogs.ask_save_path(self, "Save the report", report.title, {suffix: kind}):
            self._exporter.save(lambda _: write_client_report(path, report, drawings, logo), path)

    def _change(self, label: str, **changes: Any) -> None:
        project, settings = self._workspace.project, replace(self._settings, **changes)
        typing = ("report title", project.current) if "title" in changes else None
        self._workspace.edit(CLIENT_REPORT_SETTINGS.with_value(project, settings), label, typing)

    def _toggle(self, key: Section, _ticked: bool = False) -> None:
        self._change("the choice of sections", left_out=self._settings.left_out ^ {key})

    def _ask_logo(self) -> None:
        kinds = "Pictures (*.png *.jpg *.jpeg *.svg *.bmp *.gif)"
        if path := dialogs.ask_open_path(self, "Choose a logo", kinds):
            try:
                self._change("the choice of logo", logo=read_logo(path))
            except InputError as error:
                self.refuse(str(error))

    def _show_preview(self, report: ClientReport, logo: str) -> None:
        images, first, *rest = dict(self._images), *map(escape, report.answer)
        parts = [f"<h1>{escape(report.title)}</h1><p>{report.subtitle}</p><h3>{first}</h3>"]
        if logo:
            images["logo"] = logo_image(logo)
            parts.insert(0, '<img src="logo" height="50">')
        parts += [f"<p>{sentence}</p>" for sentence in rest]
        for section in report.sections:
            parts.append(f"<h2>{section.title}</h2>")
            parts += [
                _table_markup(part) if isinstance(part, Table) else f"<p>{escape(part)}</p>"
                for part in section.parts
            ]
            parts += [
                f'<p><img src="{section.key}{number}"></p>'
                for number in range(len(self._drawings.get(section.key, ())))
            ]
        scrolled, document = self.preview.verticalScrollBar().value(), self.preview.document()
        document.setDocumentMargin(12)
        for name, image in images.items():
            document.addResource(QTextDocument.ResourceType.ImageResource, QUrl(name), image)
        self.preview.setHtml("".join(parts))
        self.preview.verticalScrollBar().setValue(scrolled)


def _drawings(dataset: Dataset, report: ClientReport, biplot: bool) -> Drawings:
    drawings: dict[Section, list[Drawing]] = {}
    for section in report.sections:
        if section.key == "spider":
            plots = product_map.printed_spiders(dataset)
        elif section.key == "map" and report.map:
            plots = product_map.printed_plots(dataset, report.map, biplot, report.clusters)
        else:
            continue
        drawings[section.key] = [plot.drawing() for plot in plots]
    return drawings


def _table_markup(table: Table) -> str:
    rows = [[column.heading for column in table.columns]]
    rows += [[column.text(row) for column in table.columns] for row in range(table.row_count)]
    tags = ["th", *["td"] * table.row_count]
    lines = (
        "".join(
            f'<{tag} align="left"><nobr><small>{escape(c)}</small></nobr></{tag}>' for c in cells
        )
        for tag, cells in zip(tags, rows, strict=True)
    )
    return f'<table cellpadding="3">{"".join(f"<tr>{line}</tr>" for line in lines)}</table>'
