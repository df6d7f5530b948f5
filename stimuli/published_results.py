"""Published results, to be drawn beside new ones."""

from typing import Literal, Self

from pydantic import Field, model_validator

from baserate.stimuli.parse_probability import read_probability
from baserate.stimuli.schema import Probability, SchemaError, Table, Text


class Published(Table):
    """One paper's figures for one measure. `values` are proportions, by problem or by case."""

    source: Text
    n: int | None = Field(default=None, ge=1)
    condition: str | None = None  # None sets them beside each condition
    measure: Literal[
        "correct", "answered", "median", "estimate", "rare_share", "choice", "last_block"
    ]
    of: str = ""  # the answer that was given, or the choice that was made
    values: dict[str, Probability] = Field(min_length=1)

    @model_validator(mode="after")
    def _says_of_what(self) -> Self:
        if bool(self.of) != (self.measure in ("answered", "choice", "last_block")):
            raise SchemaError(
                "answered, choice and last_block need this, and no other measure.", "of"
            )
        if self.measure == "answered":
            read_probability(self.of)
        return self
