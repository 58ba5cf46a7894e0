"""An answer in words, as it stands above a picture."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Headline:
    text: str = ""
    """The answer in one plain sentence."""
    details: str = ""
    warnings: Sequence[str] = ()
    """Empty ones are left out."""

    @property
    def warning_text(self) -> str:
        return " ".join(filter(None, self.warnings))

    def updated(self, other: Headline) -> Headline:
        """With the text and the details of `other` where it has any, and the warnings of both."""
        return Headline(
            other.text or self.text,
            other.details or self.details,
            (*other.warnings, *self.warnings),
        )
