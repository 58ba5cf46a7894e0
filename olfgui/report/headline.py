"""An answer in words, as it stands above a picture."""

from collections.abc import Sequence
from dataclasses import dataclass


class Alert(str):
    """A warning that must not be missed, such as a breach of a safety limit. It stands apart."""


@dataclass(frozen=True)
class Headline:
    text: str = ""
    """The answer in one plain sentence."""
    details: str = ""
    warnings: Sequence[str] = ()
    """Empty ones are left out."""

    @property
    def warning_text(self) -> str:
        return " ".join(each for each in self.warnings if each and not isinstance(each, Alert))

    @property
    def alert_text(self) -> str:
        return " ".join(each for each in self.warnings if isinstance(each, Alert))

    def updated(self, other: Headline) -> Headline:
        """With the text and the details of `other` where it has any, and the warnings of both."""
        return Headline(
            other.text or self.text,
            other.details or self.details,
            (*other.warnings, *self.warnings),
        )
