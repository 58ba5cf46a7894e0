"""Sentences and tables for the log of trials and the next one."""

from collections.abc import Sequence

import numpy as np

from olfgui.model.mixture.materials import Palette
from olfgui.model.mixture.trials.comments import GREAT, SLIGHT, Remark, read_comment
from olfgui.model.mixture.trials.log import Trial
from olfgui.model.mixture.trials.next_trial import Change, NextTrial
from olfgui.model.mixture.trials.nose import Forecast, LearnedNose
from olfgui.model.phrases import capitalized, counted, listed
from olfgui.report.table import Column, Table

EVALUATION = "Evaluation"
NOTABLE_SALIENCE = np.log(1.5)


def remark_text(remark: Remark) -> str:
    """As the wish that it stands for: "much less lemon"."""
    if not remark.excess:
        return f"{remark.subject} is right"
    degree = {SLIGHT: "a little ", GREAT: "much "}.get(abs(remark.excess), "")
    return f"{degree}{'less' if remark.excess > 0 else 'more'} {remark.subject}"


def reading_text(comment: str, palette: Palette) -> str:
    """What is made of a comment. What is not used of it stands first."""
    reading = read_comment(comment, palette)
    unused = [f"“{text}” not understood" for text in (*reading.unknown, *reading.unclear)]
    praise = ["on target"] if reading.on_target else []
    return ", ".join([*unused, *praise, *map(remark_text, reading.remarks)])


def unread_warnings(trials: Sequence[Trial], palette: Palette) -> list[str]:
    """They name every word of these trials' comments that nothing is learned from."""
    unknown, unclear = [], []
    for trial in reversed(trials):
        reading = read_comment(trial.comment, palette)
        unknown += [f"“{word}” (trial {trial.number})" for word in reading.unknown]
        unclear += [f"“{text}” (trial {trial.number})" for text in reading.unclear]
    warnings = []
    if unknown:
        warnings.append(f"Not known as a smell or a material, so not used: {listed(unknown)}.")
    if unclear:
        warnings.append(f"Not used until it is one smell with “too” or “more”: {listed(unclear)}.")
    return warnings


def log_table(
    trials: Sequence[Trial],
    products: Sequence[str],
    forecasts: Sequence[Forecast],
    palette: Palette,
) -> Table:
    """`products` has the name as which each trial was rated, or ""."""
    columns = [
        Column("Trial", [trial.number for trial in trials], "d"),
        Column("Date", [trial.date for trial in trials]),
        Column(EVALUATION, [t.comment for t in trials], about="Type here to correct it"),
        Column("Read as", [reading_text(trial.comment, palette) for trial in trials]),
    ]
    if any(each.remarks for each in forecasts):
        told = [f"{f.remarks_right} of {f.remarks}" if f.remarks else "" for f in forecasts]
        about = "The remarks whose direction was predicted from the earlier trials alone"
        columns.append(Column("Foreseen", told, about=about))
    if any(products):
        about = "How far the ratings were, on average, from those predicted from earlier trials"
        errors = [each.rating_error for each in forecasts]
        columns += [Column("Rated as", products), Column("Off by", errors, ".2f", about=about)]
    return Table("Trials", columns)


def proposal_table(proposal: NextTrial) -> Table:
    """The lines that change. All others keep their grams."""
    changes = proposal.changes
    columns = [
        Column("Material", [each.material for each in changes]),
        Column(f"Trial {proposal.after.number}, g", [each.before for each in changes], ".3f"),
        Column("Next, g", [each.after for each in changes], ".3f"),
        Column("Change", list(map(_change_text, changes))),
        Column("Why", list(map(_reason_text, changes))),
    ]
    return Table("The next trial", columns)


def _change_text(change: Change) -> str:
    if not (change.before and change.after):
        return "new" if change.after else "out"
    return f"{change.after / change.before - 1:+.0%}"


def _reason_text(change: Change) -> str:
    if change.over_limit:
        return "over a use limit"
    return remark_text(change.reason) if change.reason else "keeps the balance"


def proposal_sentence(proposal: NextTrial) -> str:
    if not proposal.changes:
        return f"No change to trial {proposal.after.number} is expected to bring it nearer."
    steps = {
        "add": [c for c in proposal.changes if not c.before],
        "raise": [c for c in proposal.changes if c.after > c.before > 0],
        "lower": [c for c in proposal.changes if 0 < c.after < c.before],
        "take out": [c for c in proposal.changes if not c.after],
    }
    said = (f"{verb} {listed([c.material for c in own], 3)}" for verb, own in steps.items() if own)
    return f"After trial {proposal.after.number}, {'; '.join(said)}."


def unmet_warning(proposal: NextTrial) -> str:
    if not proposal.unmet:
        return ""
    return (
        f"This is not expected to give {listed(list(map(remark_text, proposal.unmet)))}: no change "
        "was found for that within the usual doses, the use limits and the other remarks."
    )


def forecast_sentence(forecasts: Sequence[Forecast]) -> str:
    """How well the evaluations were predicted before they were known."""
    parts = []
    if total := sum(each.remarks for each in forecasts):
        right = sum(each.remarks_right for each in forecasts)
        parts.append(f"it foresaw {right} of {counted(total, 'remark')} (a coin gets half)")
    if rated := [(f.rating_error, f.repeat_error) for f in forecasts if f.rating_error >= 0]:
        error, repeated = np.mean(rated, axis=0)
        parts.append(
            f"its ratings were off by {error:.2f} (repeating the last trial's: {repeated:.2f})"
        )
    if not parts:
        return "It has not yet been tested against a later trial."
    return f"From the earlier trials alone, {' and '.join(parts)}."


def nose_sentence(nose: LearnedNose) -> str:
    """The materials that stand out more, or less, than the bench model expects."""
    parts = []
    for sign, word in ((1, "more"), (-1, "less")):
        order = np.argsort(-sign * nose.salience)[:3]
        notable = [at for at in order if sign * nose.salience[at] > NOTABLE_SALIENCE]
        if names := [nose.bench.palette.names[nose.rows[at]] for at in notable]:
            parts.append(f"{word} of {listed(names)}")
    return (
        capitalized(f"you seem to smell {', and '.join(parts)} than it expected.") if parts else ""
    )
