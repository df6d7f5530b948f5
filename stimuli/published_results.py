"""Published results, to be drawn beside new ones."""

from typing import Literal, Self

from pydantic import Field, model_validator

from baserate.stimuli.parse_probability import read_probability
from baserate.stimuli.schema import Probability, SchemaError, Table, Text


class Published(Table):
    """One paper's results for one measure. `values` are proportions, by problem or by case."""

    source: Text
    n: int | None = Field(default=None, ge=1)
    condition: str | None = None  # None compares them with each condition
    measure: Literal[
        "correct", "answered", "median", "estimate", "rare_share", "choice", "last_block"
    ]
    of: str = ""  # the answer that was given, or the choice that was made
    values: dict[str, Probability] = Field(min_length=1)

    @model_validator(mode="after")
    def _of_fits_measure(self) -> Self:
        if bool(self.of) != (self.measure in ("answered", "choice", "last_block")):
            raise SchemaError(
                "give this if the measure is answered, choice or last_block, and only then.", "of"
            )
        if self.measure == "answered":
            read_probability(self.of)
        return self
