import openpyxl
from pypdf import PdfReader

from olfgui.gui.panels.datasets.plan import NewPlanDialog, PlansDialog
from olfgui.model.panel.storage import PLANS


def test_a_study_goes_from_plan_to_scorecard(app, tmp_path, answer_file_dialog):
    tab = app.tab("Datasets")
    app.click(tab.side.plan_button)
    plans = tab.findChild(PlansDialog)
    app.click(plans.new_button)
    form = plans.findChild(NewPlanDialog)
    form.products.setPlainText("Oil 1, Oil 2, Oil 3, Oil 4")
    form.descriptors.setPlainText("Fruity, green\n<Bitter>")
    app.click(form.ok_button)
    assert "assessors" in form.message.text
    form.assessors.setPlainText("8")
    app.click(form.ok_button)
    assert "4 times in each position" in plans.balance.text()

    paper = answer_file_dialog(tmp_path / "paper.pdf")
    app.click(plans.paper_button)
    app.settle()
    pages = [page.extract_text() for page in PdfReader(paper).pages]
    plan = PLANS.decode(PLANS.record(app.workspace.project, "Study"))
    assert len(pages) == 16 and "<Bitter>" in pages[0] and plan.servings[0].code in pages[0]
    assert "Oil" not in "".join(pages)

    ballot = answer_file_dialog(tmp_path / "ballot.xlsx")
    app.click(plans.ballot_button)
    app.settle()
    book = openpyxl.load_workbook(ballot)
    for row, each in enumerate(plan.servings, 2):
        book.active.cell(row, 5, 2 * int(each.product[-1]) + row % 3 / 2)
        book.active.cell(row, 6, 9 - int(each.product[-1]) + row % 5 / 4)
    book.save(ballot)
    app.click(plans.read_button)
    app.settle()
    assert app.workspace.dataset.ratings.descriptors == ("Fruity, green", "<Bitter>")
    tab.pages.turn_to("Panel check")
    app.settle()
    assert "apart on 2 of 2 descriptors" in tab.headline.text()
