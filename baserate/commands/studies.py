"""Commands for choosing and writing a study."""

import os
import textwrap
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import baserate
from baserate.commands.options import STUDY_HELP, Language, StudyArgument
from baserate.stimuli.bundled import listings


def studies() -> None:
    """List the bundled studies."""
    for study in listings():
        print(f"{study.name} (allow {study.minutes} min)")
        for text, indent in ((study.question, "  "), (study.citation, "    ")):
            print(textwrap.fill(text, 79, initial_indent=indent, subsequent_indent=indent))
        print()
    print("`baserate check STUDY` explains a design, and `baserate run STUDY` runs it.")


def new(
    file: Annotated[Path, Argument(metavar="FILE", help="Its name becomes the study's.")],
    source: Annotated[str, Option("--from", metavar="STUDY", help=STUDY_HELP)] = "casscells",
) -> None:
    """Write a commented study file to edit."""
    path = baserate.new(file, source)
    print(f"Wrote {path}. Edit it, and then run `baserate check` on it.")


def check(study: StudyArgument, language: Language = None) -> None:
    """Check a study and explain its design."""
    print(baserate.check(study, language))


def preview(
    study: StudyArgument,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="By default, a folder in preview/.")
    ] = None,
    condition: Annotated[str | None, Option(metavar="NAME", help="Only this one.")] = None,
    language: Language = None,
) -> None:
    """Save a picture of every kind of screen."""
    files = baserate.preview(study, out, condition=condition, language=language)
    pictures, folder = sum(file.suffix == ".png" for file in files), os.path.commonpath(files)
    print(f"{pictures} pictures, with a PDF for each condition, are in {folder}")
