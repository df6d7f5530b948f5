"""Commands for looking after stored sessions."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, prompt

import baserate
from baserate.commands.options import Data

Participant = Annotated[str, Argument(metavar="ID", help="The participant's ID.")]
OfStudy = Annotated[
    str | None, Option("--study", metavar="STUDY", help="Needed if two studies have this ID.")
]
Session = Annotated[
    str | None, Option(metavar="CODE", help="Needed if two sessions of a study have this ID.")
]


def status(
    folder: Annotated[Path | None, Argument(metavar="[DATA]", help="The same as --data.")] = None,
    data: Data = Path("data"),
) -> None:
    """Show who is complete, running, abandoned or a non-learner."""
    print(baserate.status(folder or data))


def note(
    participant: Participant,
    text: Annotated[str, Argument(metavar="TEXT", help="In quotes.")],
    data: Data = Path("data"),
    study: OfStudy = None,
    session: Session = None,
) -> None:
    """Attach a note to a session."""
    print(
        f"Noted beside {baserate.note(participant, text, data=data, study=study, session=session)}"
    )


def exclude(
    participant: Participant,
    reason: Annotated[str, Argument(metavar="REASON", help="In quotes.")] = "",
    undo: Annotated[bool, Option("--undo", help="Count the session again.")] = False,
    data: Data = Path("data"),
    study: OfStudy = None,
    session: Session = None,
) -> None:
    """Leave a session out of analyses, with a reason."""
    path = baserate.exclude(participant, reason, undo=undo, data=data, study=study, session=session)
    print(f"{path} {'is not excluded' if undo else 'is excluded'}. The file itself is unchanged.")


def withdraw(
    participant: Participant,
    yes: Annotated[bool, Option("--yes", help="Do not ask first.")] = False,
    data: Data = Path("data"),
    study: OfStudy = None,
    session: Session = None,
) -> None:
    """Delete a participant's data for good."""

    def confirm(files: Sequence[Path]) -> bool:
        print(
            "These files, and any notes on the session, will be deleted for good:",
            *files,
            sep="\n  ",
        )
        reply = prompt("Delete them? [y/N]", default="", show_default=False)
        return str(reply).strip().lower() in ("y", "yes")

    files = baserate.withdraw(
        participant, confirm=yes or confirm, data=data, study=study, session=session
    )
    print(
        f"The session of {participant} in {files[0].parent} is deleted. Reports, exports, "
        "backups and other computers still hold them: make those again, or withdraw there too."
    )
