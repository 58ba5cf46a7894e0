"""A table's layout: guess it, check the guess, and ask if the check fails.

The guess comes from the headers and, where they say nothing, from the design. The check is that
sample, assessor and replicate tell the rows apart, that no other column does, and that what is
left varies as ratings do.
"""

import re
from dataclasses import replace

import numpy as np

from olfgui.model.data.reading import headings
from olfgui.model.data.reading.choices import Answer, Choices, Layout, Role, Undecided
from olfgui.model.data.reading.evidence import OUTCOMES, Evidence, is_numbering
from olfgui.model.data.reading.header_parts import read_headers
from olfgui.model.data.reading.headings import Meaning, is_sensory, meaning, sensory_share
from olfgui.model.data.reading.table import Table
from olfgui.model.errors import InputError
from olfgui.model.text import heading_means, words_of
from olfgui.model.text.vocabulary import NAME_WORDS

_NEVER_DESIGN: dict[Meaning | None, str] = {
    "row number": "it numbers the rows",
    "comment": "it holds comments",
    "order": "it gives the serving order",
    "statistic": "it is a statistic of the ratings",
}
_REASONS = _NEVER_DESIGN | {
    "time": "it holds times",
    "bookkeeping": "it is a record of the test, not a rating",
    "demographic": "it describes the assessor",
}


def guess_layout(table: Table, choices: Choices, layout: Layout) -> None:
    """Fill in `layout`, which holds what was found so far if this raises.

    Each answer of a question is tried first, and is offered only if the table can be read with it.
    """

    def works(answer: Answer) -> bool:
        try:
            if answer.choices.sheet == choices.sheet:
                _Guess(table, Layout(), answer.choices).run()
        except InputError:
            return False
        except Undecided as further:
            return further.question.text != question.text
        return True

    try:
        _Guess(table, layout, choices).run()
    except Undecided as undecided:
        question = undecided.question
        if answers := list(filter(works, question.answers)):
            raise Undecided(question.text, *answers) from None
        raise InputError(f"{question.text} Give the columns their roles.") from None


class _Guess(Evidence):
    def run(self) -> None:
        layout, choices = self.layout, self.choices
        layout.smiles, layout.inchikey = self.free("smiles")[:1], self.free("inchikey")[:1]
        is_stated = choices.headers or choices.descriptor or choices.value or choices.shape
        if not is_stated and (method := self.other_method()):
            raise InputError(
                f"it holds {method}. That is no profile study, and olfgui does not analyse it. "
                "To read it as ratings all the same, state its shape (--shape)."
            )
        self.guess_shape()
        self.guess_from_headers()
        if layout.shape != "tags":
            self.guess_ratings()
            read_headers(self)
        self.guess_from_design()
        self.release_design_words()
        self.keep_conditions_apart()
        self.account_for_repeats()
        self.check_design()
        if layout.shape == "wide" and list(layout.in_headers) == ["descriptor"]:
            self.check_ratings()
        layout.reasons |= dict.fromkeys(layout.stated & {*layout.other}, "it was set aside")
        for column in self.free():
            layout.leave_out(column, self.reason(column))

    def other_method(self) -> str:
        """What the table holds, if its numbers are no ratings of one sample on one descriptor."""
        names, rated, texts = self.names, self.ratings(), self.texts(None)
        headers = [names[c] for c in rated]
        few = "" if rated[3:] or sensory_share(headers) else " ".join(headers).lower()
        is_square = len(names) - 1 == len(self.table) > 2 and {*names[1:]} == {*self.levels(0)}
        twins = [c for c in self.free() if self.alike[c] == 2 and not is_sensory(names[c])]
        is_pair = len(twins) == 2 and len({*rated} - {*twins}) == 1 and not sensory_share(headers)
        is_pair = is_pair and all(self.cells[c].is_whole or not self.is_numeric(c) for c in twins)
        is_pair = is_pair and bool({*self.levels(twins[0])} & {*self.levels(twins[1])})
        is_pair = is_pair and (self.hints[twins[0]] == "sample" or self.count(twins) > 30)
        if is_pair or is_square or re.search("similar|distance", few):
            return "pair data, in which each number compares two samples"
        if re.search(r"\bcorrect", few):
            return "a difference test, with answers that are right or wrong"
        xs, ys = (sum(axis in words_of(header) for header in headers) for axis in "xy")
        if xs == ys >= 0.4 * len(rated) and xs > (not self.free("assessor")):
            return "napping data, in which the numbers are positions on a sheet"
        keys = self.layout.key_columns() + self.free("sample", "assessor")
        is_counted = (
            keys[1:] and rated[7:] and all(re.fullmatch(r"[Xt]?[\d.]+", h) for h in headers)
        )
        is_timed = rated[2:] and headings.meaning_of_names(headers) == "time"
        # A clock runs on within one assessor's tasting of one sample.
        keys += self.free("replicate", "session") + (self.free("descriptor") if rated else [])
        keys += [c for c in self.unknown_names() if rated and not self.is_unique(c)]
        clocks = [
            c for c in self.free("time") if keys[1:] and self.is_numeric(c) and self.count([c]) > 7
        ]
        has_clock = any(
            self.count([*keys, c]) > 5 * self.count(keys)
            and (not rated or self.is_crossed(c, keys))
            for c in clocks
        )
        if is_timed or has_clock or (is_counted and self.free("descriptor")):
            return "temporal data, such as TDS, TCATA or time-intensity"
        group = r"(?i)(g|grp|groupe?|gruppe|cluster|pile)\W*(\w|\d+|id|no|number)?|[a-z]?"
        labels = (name for c in texts for name in self.levels(c))
        is_sorted = texts[2:] and not rated and all(re.fullmatch(group, name) for name in labels)
        answers = [names[c] for c in (rated + self.free(*OUTCOMES)) or texts]
        is_listed = len(answers) == 1 and answers[0][1:] and re.fullmatch(group, answers[0])
        is_named = texts[1:] and headings.meaning_of_names(names[1:]) == "assessor"
        if is_sorted or is_named or (is_listed and self.free("assessor")):
            return "sorting data, in which each assessor put the samples into groups"
        return ""

    # The guess

    def guess_shape(self) -> None:
        layout, outcomes = self.layout, self.free(*OUTCOMES)
        stated = layout.value + [c for c in layout.descriptor if self.is_numeric(c)]
        if self.choices.shape is None and not self.table.grid.turned:
            if stated or self.ratings():
                layout.shape = "long" if layout.value or self.descriptor_names() else "wide"
            elif (
                layout.descriptor
                or self.tag_columns(only_lists=bool(outcomes))
                or (
                    not (outcomes or self.free(None))
                    and self.free("sample")
                    and self.texts("comment")
                )
            ):
                layout.shape = "tags"
            elif not (outcomes or layout.outcome) and self.texts(None, "comment"):
                self.check_not_graded_in_words()
                raise Undecided(
                    "no column holds ratings. If the separator and the header row are right, "
                    "are the cells words that describe each sample?",
                    Answer("yes", replace(self.choices, shape="tags"), "--shape tags"),
                )
        if layout.shape == "wide":
            if self.hints[0] == "descriptor" and not (self.free("sample", "name") or layout.smiles):
                self.hints[0] = None  # The corner of a turned table.
            return
        if not layout.descriptor and layout.shape == "tags":
            layout.descriptor = self.tag_columns() or self.wordiest()
            # A list that holds the separator and is not in quotes runs on beyond the header.
            for column in filter(self.table.is_unnamed, self.free(None)):
                layout.descriptor += [column] if column - 1 in layout.descriptor else []
        elif not layout.descriptor:
            layout.descriptor = self.descriptor_names() or self.texts(None, "descriptor")[-1:]
        if not layout.descriptor:
            raise InputError("no column seems to name the descriptors. Name it with --descriptor.")
        layout.outcome += outcomes
        if layout.shape == "long" and not layout.value:
            layout.value = self.value_column() or ([] if self.ratings()[1:] else self.ratings())

    def check_not_graded_in_words(self) -> None:
        """Under descriptors, the same few texts are the steps of a scale, and no tags."""
        texts = self.texts(None)
        steps = list(dict.fromkeys(name for c in texts for name in self.levels(c)[:20] if name))
        if texts[2:] and len(steps) < 12 and sensory_share([self.names[c] for c in texts]) > 0.25:
            raise InputError(
                f'{self.table.place(column=texts[0])}: the ratings are texts such as "{steps[0]}". '
                "Replace each by its number on the scale, or state the shape (--shape tags)."
            )

    def value_column(self) -> list[int]:
        rated = self.ratings()
        named = [c for c in rated if self.hints[c] == "value"]
        return (named or [c for c in rated if headings.is_intensity(self.names[c])])[:1]

    def descriptor_names(self) -> list[int]:
        """The column of a long table that names the descriptors, if there is one."""
        layout, rated = self.layout, self.ratings()
        if layout.descriptor:
            return [] if any(map(self.is_numeric, layout.descriptor)) else layout.descriptor
        unknown = [c for c in self.unknown_names() if not (self.is_unique(c) and self.hints[c])]
        keys = layout.key_columns() + layout.smiles + self.free("sample", "assessor") + unknown
        has_value = layout.value or self.free("value") or (rated == self.value_column())

        def is_needed(column: int) -> bool:
            others = [c for c in keys if c != column]
            return self.repeats(others) > 0.3 and self.varies_within(column, others)

        named = [c for c in self.free() if meaning(self.names[c]) == "descriptor"]
        for column in named:
            if self.is_numeric(column):
                if has_value and self.cells[column].is_whole and not named[1:]:
                    return [column]
            elif is_needed(column) or (has_value and not self.holds_lists(column)):
                return [column]
        texts = [c for c in unknown if not self.is_numeric(c) and not self.is_unique(c)]
        texts = list(filter(is_needed, texts))
        has_room = len(keys) > 2 or not rated[1:] or self.free("sample")
        if has_room and (has_value or not sensory_share([self.names[c] for c in rated])):
            for column in texts:
                if sensory_share(self.levels(column)) >= 0.5:
                    return [column]
        return texts[-1:] if has_value and not rated[1:] and len(keys) > 2 else []

    def texts(self, *hints: Meaning | None) -> list[int]:
        """Free columns of text, but for the first if it has to name the samples."""
        named = self.layout.sample or self.layout.smiles or self.free("sample", "name", "code")
        first = 0 if named or len(self.names) == 1 else 1
        return [c for c in self.free(*hints) if c >= first and not self.is_numeric(c)]

    def tag_columns(self, only_lists: bool = False) -> list[int]:
        """Beside liking, only lists count, as a "Label" there is more likely a condition."""
        names, texts = self.names, self.texts(None, "descriptor", "tags", "value")
        lists = list(filter(self.holds_lists, texts + self.texts("comment")))
        named = [c for c in texts if self.hints[c] or re.search("(?i)descript|label", names[c])]
        alone = texts if len(texts) == 1 and is_sensory(names[texts[0]]) else []
        found = lists if only_lists else named or lists or alone
        return [c for c in found if "raw" not in words_of(names[c])] or found

    def wordiest(self) -> list[int]:
        """The column with most words, and its like: "Word 1" and "Word 2" go together."""
        texts, stems = self.texts(None, "comment"), list(map(words_of, self.names))
        counts = {c: len(words_of(" ".join(self.levels(c)))) for c in texts}
        return [c for c in texts if stems[c] == stems[max(texts, key=counts.__getitem__)]]

    def guess_from_headers(self) -> None:
        layout = self.layout
        rounds = layout.replicate + self.free("replicate", "session")

        def as_assessor(column: int) -> tuple[float, ...]:
            samples = layout.sample or self.free("sample")[:1]
            repeats = round(self.repeats([*layout.key_columns(), *samples, *rounds, column]), 2)
            is_row_code = bool(samples) and self.is_unique(column)
            is_address = "@" in self.levels(column)[0]
            return is_row_code, repeats, self.count([column]), is_address, self.is_numeric(column)

        def as_sample(column: int) -> tuple[float, ...]:
            count, is_name = self.count([column]), self.hints[column] == "name"
            is_row_code = bool(layout.assessor) and self.is_unique(column)
            is_code = NAME_WORDS.isdisjoint(words_of(self.names[column]))
            return count == 1, is_row_code, self.is_numeric(column), is_name, -count, is_code

        # Some labs call a member of the panel by the panel's name.
        panels = [c for c in self.free("site") if re.search("(?i)panel|jury", self.names[c])]
        people = self.free("assessor") or [c for c in panels if self.count([c]) > 4]
        if any(self.count([c]) > 1 for c in self.free("name")):
            people = [c for c in people if self.count([c]) > 1]  # A form's "anonymous" is nobody.
        if people and not layout.assessor:
            layout.assessor = [min(people, key=as_assessor)]
        # "Sample" may be a serving, which has another code in each round than its product has.
        for column in self.free("sample") if layout.assessor else []:
            for product in self.texts("sample", None, "name"):
                pairs = (
                    {self.count([product, c]), self.count([product, c, column])} for c in rounds
                )
                if (
                    1 < self.count([product]) < self.count([column])
                    and {self.count([column])} in pairs
                ):
                    self.hints[column], self.hints[product] = "code", "sample"
        names = [] if layout.assessor else list(filter(self.is_unique, self.free("name")))
        if names and not (layout.sample or self.free("sample")) and self.is_form():
            layout.assessor, names = names[:1], []
        if (samples := self.free("sample") + names) and not layout.sample:
            layout.sample = [min(samples, key=as_sample)]
        if not (layout.sample or layout.smiles or self.unknown_names()):
            layout.sample = [c for c in self.free() if heading_means(self.names[c], "cas")][:1]

    def is_form(self) -> bool:
        """Whether a row is a person's answers: it has a time stamp, or headers name the samples."""
        starts = {" ".join(self.names[c].split()[:2]) for c in self.ratings()}
        has_samples = len(starts) > 1 and headings.meaning_of_names([*starts]) == "sample"
        stamps = [c for c in self.free("time") if not self.is_numeric(c) and self.is_unique(c)]
        return has_samples or bool(stamps)

    def guess_from_design(self) -> None:
        """Find the sample, and the assessor with it, where no header names them."""
        layout, names = self.layout, self.unknown_names()
        if layout.sample or (
            layout.assessor
            and self.choices.headers == "descriptor"
            and self.repeats(layout.key_columns()) < 0.1
        ):
            return
        unique = list(filter(self.is_unique, names))
        # In a list of words, a running number names a sample, and not just a row.
        is_list = layout.shape == "tags" and self.count_words(layout.descriptor) > 1.5
        own = sorted((c for c in unique if is_list or not self.is_numeric(c)), key=self.is_numeric)
        factors = self.needed([c for c in names if c not in unique and self.count([c]) > 1])
        across = list(layout.in_headers.get("sample", {}).values())
        if across and headings.meaning_of_names(across) not in ("period", "date", "study"):
            layout.assessor = layout.assessor or (own + factors + unique)[:1]
        elif not layout.assessor and (own or layout.smiles):
            layout.sample = (own + layout.smiles)[:1]
        elif layout.assessor or "assessor" in layout.in_headers or len(factors) < 2:
            factors.sort(key=lambda c: (self.is_numeric(c), self.counts_rounds(c)))
            given = [c for c in unique if not is_numbering(self.levels(c)[:1000], 0)]
            order = factors + layout.smiles if layout.assessor else given + factors + unique
            # With nothing to be a condition of, a treatment or a batch is the sample.
            layout.sample = (order + layout.inchikey + self.free("condition"))[:1]
        elif self.counts_rounds(factors[1]):
            layout.sample = factors[:1]
        else:
            votes = self.assessor_votes(*sorted(factors[:2]))
            who, what = ([c] for c in sorted(factors[:2], reverse=votes < 0))
            if abs(votes) < 2 or not self.may_be_people(who[0], what):
                raise Undecided(
                    f"{self.table.place(column=min(who + what))}: the headers do not say which of "
                    f"{self.quoted(*what)} and {self.quoted(*who)} names the samples. Which does?",
                    self.answer(self.quoted(*what), sample=what, assessor=who),
                    self.answer(self.quoted(*who), sample=who, assessor=what),
                    self.answer("both together", sample=sorted(who + what)),
                )
            layout.sample, layout.assessor = what, who

    def guess_ratings(self) -> None:
        layout, names = self.layout, self.names
        rated = self.ratings()
        companions = [c for c in rated if headings.is_companion(names[c])]
        if len(rated) > 3 and 0.3 <= len(companions) / len(rated) <= 0.7:
            for column in companions:
                layout.leave_out(column, "it is the ideal level or the spread of a descriptor")
        layout.outcome += self.free(*OUTCOMES)
        if layout.assessor and any(headings.is_pleasantness(names[c]) for c in layout.outcome):
            # This is the pair that odor studies ask for before the words.
            layout.outcome += [c for c in self.ratings() if headings.is_intensity(names[c])]
        if layout.shape == "wide":
            layout.descriptor += self.ratings()
        elif not layout.value:
            layout.value = self.ratings()
        if not layout.rated_columns():
            raise InputError(
                f"no column holds ratings. The columns are {', '.join(names[:30])}. "
                "Check the separator and the header row, or name a column with --descriptor."
            )
        if layout.shape == "wide" and (found := sorted(layout.descriptor)):
            # A word that nobody ticked has an empty column. In a few rows, one slip hides a column.
            is_short, taken = len(self.table) <= 3, layout.roles()
            keeps_empty = is_short or all(self.cells[c].is_binary for c in found)
            for c in (c for c, hint in enumerate(self.hints) if not hint and c not in taken):
                is_empty = not len(self.cells[c].glance)
                if (is_short and found[0] < c < found[-1]) or (keeps_empty and is_empty):
                    layout.descriptor.append(c)

    def release_design_words(self) -> None:
        layout = self.layout
        for column in {*layout.rated_columns()} - layout.stated:
            if self.names[column].lower() in self.ALSO_DESCRIPTORS and self.is_design(column):
                (layout.value if column in layout.value else layout.descriptor).remove(column)
                self.hints[column] = meaning(self.names[column])

    def is_design(self, column: int) -> bool:
        """Whether "Concentration", "Rank" or "Round" is no rating here, though it can be one."""
        layout, meant = self.layout, meaning(self.names[column])
        if not layout.rated_columns()[1:]:
            return False
        if meant == "order":
            sitting = layout.assessor + layout.replicate + self.free("session", "replicate")
            served = self.count(sitting + layout.sample)
            return bool(layout.assessor) and self.count([*sitting, column]) >= 0.95 * served
        if meant != "session" and not self.varies_within(column, layout.sample):
            return True
        is_coarse = not layout.assessor or self.repeats([*layout.sample, column]) > 2 / 3
        return is_coarse and self.separates(column, layout.key_columns() + self.free("replicate"))

    # The checks

    def keep_conditions_apart(self) -> None:
        """A second sample column, a study, a week or a dose makes another sample."""
        layout = self.layout
        layout.replicate = layout.replicate or self.free("replicate")[:1]
        found = [] if self.choices.sample else self.free("sample", "condition", "period", "study")
        # What is passed over here is still asked about, if it alone tells two ratings apart.
        for column in sorted(found, key=self.is_numeric):
            hint, rounds = self.hints[column], layout.sample + layout.replicate
            is_code = hint == "sample" and all(
                re.fullmatch(r"\d{3}", n) for n in self.levels(column)
            )
            is_row_code = self.is_unique(column) and (layout.assessor or hint == "sample")
            if is_code or is_row_code or not self.varies_within(column, layout.sample):
                continue
            if (
                self.count([*layout.sample, column])
                == self.count(rounds)
                == self.count([*rounds, column])
            ):
                continue  # It is another name for the replicate.
            own = layout.key_columns() if hint == "sample" else layout.assessor
            if (
                hint in ("sample", "period")
                and layout.assessor
                and not self.varies_within(column, own)
            ):
                raise self.what_is(column)
            layout.sample.append(column)
            layout.notes.append(f"Samples that differ in {self.quoted(column)} were kept apart.")

    def account_for_repeats(self) -> None:
        """Give a role to each column that tells apart rows which would otherwise be averaged."""
        layout = self.layout
        if not (
            layout.assessor
            or (layout.shape != "tags" and (layout.sample or layout.in_headers.get("sample")))
        ):
            return

        def priority(column: int) -> tuple[int, ...]:
            is_known = self.hints[column] in ("replicate", "session", "site", "assessor")
            if is_known or not self.may_be_assessor(column):
                return 0 if is_known else 2, self.count([column])
            is_group = any(c != column and not self.varies_within(column, [c]) for c in found)
            return 1, is_group, self.is_numeric(column), -self.count([column])

        while self.repeats(keys := layout.key_columns()):
            if not (found := [c for c in self.rivals() if self.separates(c, keys)]):
                break
            self.place(min(found, key=priority))
        # One site's "1" is not another's, even where they rated other samples.
        for column in self.free("site") if layout.assessor and not self.choices.assessor else []:
            if all(self.varies_within(column, own) for own in (layout.sample, layout.assessor)):
                self.place(column)
        # Replicates that are numbered straight through can hide a condition.
        for column in self.rivals() if layout.replicate else []:
            is_planned = not self.varies_within(column, layout.sample + layout.replicate)
            is_known = self.hints[column] in ("code", "session", "bookkeeping")
            if is_planned and not is_known and self.changes_ratings(column):
                raise self.what_is(column)

    def rivals(self) -> list[int]:
        """The free columns that could belong to the design."""

        def may_belong(column: int) -> bool:
            hint, is_text = self.hints[column], not self.is_numeric(column)
            if is_text and self.holds_lists(column):
                return False
            if not self.is_unique(column):
                return bool(hint) or is_text
            is_name = hint == "sample" or (is_text and hint in (None, "name", "code"))
            return is_name and not self.layout.assessor

        return [c for c in self.free() if self.hints[c] not in _NEVER_DESIGN and may_belong(c)]

    def may_be_assessor(self, column: int) -> bool:
        has_people = self.layout.assessor or "assessor" in self.layout.in_headers
        is_unknown = self.hints[column] in (None, "name", "code")
        return is_unknown and not has_people and self.may_be_people(column, self.layout.sample)

    def place(self, column: int) -> None:
        layout, hint, name = self.layout, self.hints[column], self.quoted(column)
        is_unknown = hint in (None, "name", "code", "tags")
        has_people = layout.assessor or "assessor" in layout.in_headers
        # Dates or times that each assessor has to themselves are sittings, not points of a study.
        pairs = self.count([*layout.assessor, column]) / self.count(layout.assessor)
        is_sitting = hint in ("date", "time", "bookkeeping") and pairs < 0.7 * self.count([column])
        may_count = hint in ("date", "bookkeeping") or (is_unknown and self.is_numeric(column))
        counts = (
            may_count and has_people and not layout.replicate and is_numbering(self.levels(column))
        )
        if hint in ("site", "assessor") and layout.assessor and not self.choices.assessor:
            layout.assessor.insert(0, column)
            layout.notes.append(f"Assessors who differ in {name} were taken for different people.")
        elif hint in ("replicate", "session"):
            if self.changes_ratings(column, 0.15):
                layout.notes.append(f"Ratings differ much by {name}. They were averaged over it.")
            layout.replicate.append(column)
        elif (is_sitting or counts) and not self.changes_ratings(column):
            layout.replicate.append(column)
        elif self.may_be_assessor(column):
            layout.assessor = [column]
        else:
            raise self.what_is(column)

    def what_is(self, column: int) -> Undecided:
        layout, table, own = self.layout, self.table, [column]
        who = "the assessors' site" if layout.assessor else "the assessor"
        averaged: Role = "other" if layout.replicate else "replicate"
        answers = [
            self.answer("part of the sample: keep them apart", sample=layout.sample + own),
            self.answer(who, assessor=own + layout.assessor),
            self.answer("a replicate: average them", **{averaged: own}),
        ]
        if not self.is_numeric(column) and layout.shape == "long":
            answers.append(
                self.answer("part of the descriptor", descriptor=own + layout.descriptor)
            )
        elif not self.is_numeric(column) and len(layout.rated_columns()) == 1:
            answers.insert(0, self.answer("the descriptor", descriptor=own))
        if table.title_column == column and table.has_several_sheets:
            alone = replace(self.choices, sheet=self.levels(column)[0])
            answers.append(Answer("read only the first sheet", alone, f'--sheet "{alone.sheet}"'))
        cause = f"{self.quoted(column)} tells apart several ratings of one sample"
        return Undecided(f"{table.place(column=column)}: {cause}. What is it?", *answers)

    def check_design(self) -> None:
        """Ask if each sample, or each assessor, has one row while other columns lay out a panel."""
        layout = self.layout
        if len(layout.in_headers) > 1 or len(layout.sample) != 1 or len(self.table) < 24:
            return
        factors = [c for c in self.unknown_names() if not self.is_unique(c)][:8]
        for role, others in (("sample", layout.assessor or factors), ("assessor", layout.sample)):
            own = (layout.sample if role == "sample" else layout.assessor)[-1:]
            if not own or own[0] in layout.stated or not self.is_unique(own[0]):
                continue
            if role == "assessor":
                layout.notes.append("Nobody rated two samples. Check the column of assessors.")
                rivals = [c for c in factors if self.repeats([*others, c]) < 0.7]
            elif layout.assessor or self.hints[own[0]] != "sample":
                rivals = [c for c in factors if not self.is_numeric(c)]
                others = [c for c in others if self.count([c]) > 5]
            else:
                continue
            for rival in sorted(rivals, key=lambda c: self.count([c])):
                if any(c != rival and self.is_crossed(rival, [c]) for c in others):
                    raise Undecided(
                        f"{self.table.place(column=own[0])} has a name for each row, but the other "
                        f"columns look like a panel's. Which column names the {role}s?",
                        *(self.answer(self.quoted(c), **{role: [c]}) for c in (rival, *own)),
                    )

    def check_ratings(self) -> None:
        """Leave out the numbers that do not vary as ratings do, or are not on their scale."""
        layout, rated = self.layout, self.layout.rated_columns()
        guessed = [c for c in rated if c not in layout.stated and len(self.cells[c].glance)]
        ticks = sum(self.cells[c].is_binary for c in layout.descriptor)
        is_ticked = ticks >= max(4, 0.75 * len(layout.descriptor)) and len(self.table) >= 20

        def flaw(column: int) -> str:
            numbers, is_outcome = self.cells[column].glance.numbers, column in layout.outcome
            if is_ticked and not is_outcome:
                is_tick = np.isin(numbers, (0, 1)).mean() > 0.8
                return "" if is_tick else "it holds numbers, and the descriptors are ticks"
            if self.cells[column].has_ticks and ticks < len(layout.descriptor) / 2:
                return "it holds yes and no, and the descriptors are rated"
            is_box = self.cells[column].is_binary and ticks > len(layout.descriptor) / 2
            if not layout.assessor or is_box or is_sensory(self.names[column]):
                return ""
            for role in ("assessor", "sample"):
                keys = layout.columns(role)
                # Where all agree throughout, as in a made-up table, being fixed shows nothing.
                if (
                    self.is_fixed_by(column, keys)
                    and (varying := [c for c in rated[:30] if self.varies_within(c, keys)])
                    and not (role == "sample" and self.could_be_agreement(column, keys, varying))
                ):
                    return f"it is fixed by the {role}"
            return ""

        flaws = {column: reason for column in guessed if (reason := flaw(column))}
        for column, reason in flaws.items() if len(flaws) < len(rated) else ():
            layout.leave_out(column, reason)
        numbers = {c: self.cells[c].glance.numbers for c in guessed if c in layout.descriptor}
        if layout.assessor and len(numbers) > 2:
            top = np.median([np.nanmax(own, initial=5) for own in numbers.values()])
            far = [c for c, own in numbers.items() if np.median(np.nan_to_num(own)) > 3 * top]
            for column in far if len(far) <= len(numbers) / 3 else ():
                if not is_sensory(self.names[column]):
                    layout.leave_out(column, "its numbers are far off the scale of the others")

    def reason(self, column: int) -> str:
        """Why a column that got no role is left out."""
        hint, is_text = self.hints[column], not self.is_numeric(column)
        if hint in _REASONS:
            return _REASONS[hint]
        if self.is_unique(column) and (hint or is_text):
            return "it has another name or code in nearly every row"
        if self.count([column]) == 1:
            return "it is the same in every row"
        for role in ("assessor", "sample", "replicate"):
            keys = self.layout.columns(role)
            if self.repeats(keys) > 0.3 and not self.varies_within(column, keys):
                return f"it is fixed by the {role}"
        if hint in (None, "value", "tags", "descriptor"):
            return "it holds words, not ratings" if is_text else "another column holds the ratings"
        return "it belongs to the test's plan, and tells no two ratings apart"
