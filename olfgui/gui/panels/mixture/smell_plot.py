"""The smell before and after, and the target."""

import numpy as np

from olfgui.gui.widgets import colors
from olfgui.gui.widgets.profile_plot import ProfilePlot, Trace
from olfgui.model.mixture import BenchModel, Proposal
from olfgui.model.stats.arrays import Floats


class SmellPlot(ProfilePlot):
    def __init__(self, title: str = "Predicted smell") -> None:
        super().__init__(title)
        self._subject: object = None

    def show_traces(self, bench: BenchModel, traces: list[Trace], subject: object = None) -> None:
        """The rows hold still for as long as the `subject` is the same."""
        if all(np.isnan(trace.values).all() for trace in traces):
            self._subject = None
            self.show_profiles((), [], "")
            return
        predictor = bench.model.predictor
        scale = "Probability" if predictor and predictor.tags else "Rating"
        subject = subject and (subject, bench.model, [np.isnan(t.values).all() for t in traces])
        same = subject is not None and subject == self._subject
        self._subject = subject
        self.show_profiles(bench.descriptors, traces, scale, keep_order=same)

    def show_smell(
        self, bench: BenchModel, profile: Floats, aim: Proposal | None, subject: object = None
    ) -> None:
        """`profile` is the formula's own. With a malodor, "after" is that of the two together."""
        traces = [Trace("Predicted", colors.BLUE, profile, predicted=True)]
        if aim and aim.before is not None:
            traces = [
                Trace("Before", colors.GRAY, aim.before, predicted=True),
                Trace("After (predicted)", colors.BLUE, aim.after_with(profile), predicted=True),
            ]
        if aim:
            traces.append(Trace("Target", colors.ORANGE, aim.target, as_marks=True))
        self.show_traces(bench, traces, subject)
