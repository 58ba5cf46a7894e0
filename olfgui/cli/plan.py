"""`olfgui plan`."""

from argparse import Namespace

from olfgui.cli.inputs import Output
from olfgui.model.data.scale import Scale
from olfgui.model.files import write_file
from olfgui.model.panel.plan import balance_sentence, numbered_assessors, plan_study
from olfgui.model.progress import Progress
from olfgui.report.plan import ballot_workbook, key_table, serving_table
from olfgui.report.spreadsheet import write_table


def run(options: Namespace, progress: Progress) -> Output:
    descriptors, ends = _names(options.descriptors), (0.0, 10.0)
    if options.vocabulary:
        from olfgui.model.popd import load_vocabulary

        vocabulary = load_vocabulary(options.vocabulary)
        descriptors = [*vocabulary.primary, *descriptors]
        ends = vocabulary.scale.low, vocabulary.scale.high
    who = options.assessors
    plan = plan_study(
        _names(options.products),
        numbered_assessors(int(who)) if who.isdecimal() else _names(who),
        options.replicates,
        products_each=options.products_each,
        descriptors=descriptors,
        scale=Scale(*(options.scale or ends)),
        seed=options.seed,
    )
    # The key first: a ballot without one could not be decoded.
    write_table(options.key, key_table(plan), progress)
    write_file(options.out, ballot_workbook(plan))
    if options.serving:
        write_table(options.serving, serving_table(plan), progress)
    balance = balance_sentence(plan)
    notes = [] if descriptors else ["Type the descriptors into the ballot's first row."]
    fields = {"servings": len(plan.servings), "descriptors": descriptors, "balance": balance}
    return fields, "\n".join([balance, *notes])


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]
