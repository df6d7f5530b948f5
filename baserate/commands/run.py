from pathlib import Path
from typing import Annotated

from typer import Option

import baserate
from baserate.commands.options import Condition, Data, Language, StudyArgument


def run(
    study: StudyArgument,
    participant: Annotated[
        str | None, Option(metavar="ID", help="Without it, the window asks for the ID.")
    ] = None,
    data: Data = Path("data"),
    windowed: Annotated[bool, Option("--windowed", help="Do not fill the screen.")] = False,
    screen: Annotated[
        int,
        Option(
            metavar="N",
            envvar="BASERATE_SCREEN",
            help="The monitor: 1 is the primary one, and the others follow from left to right.",
        ),
    ] = 1,
    resume: Annotated[bool, Option("--resume", help="Go on with an unfinished session.")] = False,
    condition: Condition = None,
    language: Language = None,
    station: Annotated[
        str,
        Option(
            metavar="LABEL",
            envvar="BASERATE_STATION",
            help="A prefix for this computer's IDs, if it shares no folder with the others.",
        ),
    ] = "",
    pilot: Annotated[bool, Option("--pilot", help="Keep this apart from the real data.")] = False,
    seed: Annotated[
        int | None, Option(min=0, max=2**32, help="Repeat a session's names, keys and order.")
    ] = None,
    autopilot: Annotated[
        bool,
        Option("--autopilot", help="Try this computer: a simulated participant works the window."),
    ] = False,
) -> None:
    """Run one participant in a PsychoPy window."""
    journal = baserate.run(
        study,
        participant,
        data=data,
        windowed=windowed,
        screen=screen,
        resume=resume,
        condition=condition,
        language=language,
        station=station,
        pilot=pilot,
        seed=seed,
        autopilot=autopilot,
    )
    print(f"{journal.header.participant}: {journal.status}. Saved in {journal.path}")
