"""Commands for looking after stored sessions."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, prompt

import baserate
from baserate.commands.options import Data

if TYPE_CHECKING:
    from baserate.experiments.storage.withdrawal import Erasure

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
    print(f"{path} {'is not excluded' if undo else 'is excluded'}. Its responses are unchanged.")


def withdraw(
    participant: Participant,
    yes: Annotated[bool, Option("--yes", help="Do not ask first.")] = False,
    data: Data = Path("data"),
    study: OfStudy = None,
    session: Session = None,
) -> None:
    """Delete a participant's data for good."""

    def confirm(files: "Erasure") -> bool:
        if files:
            print(
                "These files will be deleted permanently (shared notes keep other people's lines):",
                *files,
                sep="\n  ",
            )
        else:
            print(f"No file holds only the data of {participant}, so none will be deleted.")
        if files.left:
            print(f"These will NOT be deleted:{files.describe_left()}")
        reply = prompt("Withdraw the session? [y/N]", default="", show_default=False)
        return str(reply).strip().lower() in ("y", "yes")

    files = baserate.withdraw(
        participant, confirm=yes or confirm, data=data, study=study, session=session
    )
    print(
        f"The session of {participant} no longer counts. Deleted:",
        *files or ["nothing"],
        sep="\n  ",
    )
    if files.left:
        print(f"NOT deleted:{files.describe_left()}")
    print(
        f"Reports, exports and backups outside {data}, and other computers, may still hold it: "
        "make those again, or withdraw there too."
    )
