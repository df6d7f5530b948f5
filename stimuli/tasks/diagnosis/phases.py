"""Which symptoms go with which diseases how often, in one phase of training."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from itertools import compress, product
from typing import Annotated, NamedTuple, Self

from pydantic import AfterValidator, Field, model_validator

from baserate.stimuli.schema import (
    MAX_CUES,
    MAX_OPTIONS,
    Count,
    Probability,
    SchemaError,
    Table,
)
from baserate.stimuli.tasks.diagnosis.role_codes import case_code, spell


def _code(text: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,29}", text.strip()):
        raise SchemaError(
            f"'{text}' is not a valid code. Use a letter and then letters or digits, as in PC."
        )
    return spell(text)


def _case(text: str) -> str:
    codes = [_code(part) for part in text.split("+")]
    if len(codes) > MAX_CUES or len(set(codes)) < len(codes):
        raise SchemaError(f"'{text}' must have at most {MAX_CUES} symptoms, each once.")
    return case_code(codes)


Code = Annotated[str, AfterValidator(_code)]
CaseCode = Annotated[str, AfterValidator(_case)]


class Patient(NamedTuple):
    """The symptoms and the disease of one training trial, such as I1+PC1 and C1."""

    symptoms: str
    disease: str

    def __str__(self) -> str:
        return f"{self.symptoms} ({self.disease})"


class Case(Table):
    symptoms: CaseCode
    disease: Code
    per_block: Count


class Disease(Table):
    """A disease whose symptoms come independently of one another."""

    base_rate: Probability
    symptoms: dict[Code, Probability] = Field(min_length=1, max_length=MAX_CUES)


class Phase(Table):
    """A part of training with fixed base rates, given as `cases` or as `diseases`."""

    cases: tuple[Case, ...] = ()
    diseases: dict[Code, Disease] = Field(default_factory=dict, max_length=MAX_OPTIONS)
    block_size: Count | None = None  # with `diseases`
    blocks: Count  # with a criterion, the most that are run
    criterion: Count | None = None  # so many accurate blocks in a row end the phase
    criterion_accuracy: float = Field(default=1, gt=0, le=1)  # that each of them needs
    max_repeats: Count | None = None

    @cached_property
    def per_block(self) -> dict[Patient, Fraction]:
        """How often each patient comes in a block, on average, with codes not numbered by pair."""
        counts: dict[Patient, Fraction] = defaultdict(Fraction)
        for case in self.cases:
            counts[Patient(case.symptoms, case.disease)] += case.per_block
        for code, disease in self.diseases.items():
            rates = disease.symptoms
            for pattern in product((True, False), repeat=len(rates)):
                chances = (
                    p if present else 1 - p
                    for p, present in zip(rates.values(), pattern, strict=True)
                )
                # A patient with no symptom could not be shown, and is dropped.
                if any(pattern) and (chance := disease.base_rate * math.prod(chances)):
                    counts[Patient(case_code(compress(rates, pattern)), code)] = chance
        scale = Fraction(self.block_size, sum(counts.values())) if self.block_size and counts else 1
        return {patient: count * scale for patient, count in counts.items()}

    @model_validator(mode="after")
    def _can_be_run(self) -> Self:
        if bool(self.cases) == bool(self.diseases):
            raise SchemaError(
                "give either `cases`, or `diseases` with their symptoms' probabilities."
            )
        if bool(self.diseases) != bool(self.block_size):
            raise SchemaError("give this if the phase has `diseases`, and only then.", "block_size")
        if self.diseases and (total := sum(d.base_rate for d in self.diseases.values())) != 1:
            raise SchemaError(f"the base rates add up to {float(total):g}, not to 1.", "diseases")
        if self.criterion and self.criterion > self.blocks:
            raise SchemaError(
                f"nobody can meet this in {self.blocks} blocks. Add blocks.", "criterion"
            )
        return self


def meets_criterion(phase: Phase, accuracies: Sequence[float]) -> bool:
    """Whether the latest blocks, with these accuracies, meet the phase's learning criterion."""
    if phase.criterion is None or len(accuracies) < phase.criterion:
        return False
    return min(accuracies[-phase.criterion :]) >= phase.criterion_accuracy - 1e-9
