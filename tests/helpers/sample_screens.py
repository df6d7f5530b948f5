"""One screen of every kind and shape, for the window's tests, and ways to inspect them."""

from dataclasses import replace
from itertools import combinations

from hypothesis import strategies as st

from baserate.experiments.figures.shapes import Run
from baserate.experiments.screens import (
    Blank,
    Choice,
    Entry,
    Feedback,
    IconArray,
    Icons,
    Node,
    Page,
    Slider,
)
from baserate.experiments.window.lab_screens import stop_question
from baserate.stimuli.wording import stock_text

PROBLEM = (
    "If a test to detect a disease whose prevalence is 1/1000 has a false positive rate of 5%, "
    "what is the chance that a person found to have a positive result actually has the disease, "
    "assuming you know nothing about the person's symptoms or signs?"
)
DISEASES = "Torvatis Burlosis Namitis Coralgia Gouphosis Midosis Althrax Terrigitis Pelmora"
SYMPTOMS = ("earaches", "skin rash", "back pain", "dizziness", "sore muscles", "stuffy nose")


def feedback(choice, **changes):
    return Feedback(**vars(choice) | changes)


def icons(*tallies, label="have condition {} and test {}"):
    """Each tally is a hypothesis's cases with the evidence, and without it."""
    return IconArray(
        tuple(
            Icons(count, f"{count} {label.format('ABCDE'[n], result)}", n, result == "positive")
            for n, tally in enumerate(tallies)
            for count, result in zip(tally, ("positive", "negative"), strict=True)
        )
    )


def tree(*tallies, leaf="test {}"):
    branches = tuple(
        Node(
            hits + misses,
            f"have condition {'ABCD'[n]}",
            (Node(hits, leaf.format("positive")), Node(misses, leaf.format("negative"))),
        )
        for n, (hits, misses) in enumerate(tallies)
    )
    return Node(sum(branch.count for branch in branches), "people", branches)


WORDS = stock_text("en")
CONFIRM = stop_question(WORDS)
PAGE = Page(
    name="instructions",
    heading="Learning to diagnose",
    text=f"{PROBLEM}\n\nTake your time.\nÄrzte können ¿qué?\n\n{PROBLEM}",
)
TRIAL = Choice(
    name="trial",
    cues=SYMPTOMS[:2],
    question="Which disease does this patient have?",
    options=tuple(DISEASES.split()[:6]),
)
FEEDBACK = feedback(TRIAL, question="Wrong. This patient has Namitis.", correct="3", chosen="5")
ENTRY = Entry(
    name="answer",
    text=PROBLEM,
    question="What is your answer?",
    unit="%",
)
RATIO = Entry(
    name="answer",
    text="There is a test for a certain disease.\n\nThe picture shows people picked at random.",
    question="Of the people who test positive, how many have condition A?",
    out_of="de cada",
    max_length=12,
)
SLIDER = Slider(
    name="answer",
    text=RATIO.text,
    question="Of the people who test positive, what share have condition A?",
    ends=("0%", "100%"),
    unit="%",
)
TWO = ((1, 0), (50, 949))
FOUR = ((8, 2), (45, 145), (30, 270), (25, 475))
ICONS = replace(RATIO, figure=icons(*TWO))
SCREENS = {
    "page": PAGE,
    "long page": replace(PAGE, text="\n\n".join([PROBLEM] * 7)),
    "short page": Page(name="end", heading="Thank you", text="Please call the experimenter."),
    "blank": Blank(name="gap", deadline_s=0.01),
    "trial": TRIAL,
    "feedback": FEEDBACK,
    "largest trial": replace(TRIAL, cues=SYMPTOMS, options=tuple(DISEASES.split())),
    "long options": Choice(
        name="check",
        text=PROBLEM,
        question="Have you seen this problem before?",
        options=("No, never", "Yes, but I do not remember its answer", PROBLEM[:130]),
    ),
    "scale": Choice(
        name="confidence",
        question="How confident are you in your answer?",
        options=("Not at all confident", *[""] * 5, "Completely confident"),
        scale=True,
    ),
    "entry": replace(ENTRY, hint="Please type one number from 0 to 100."),
    "offered entry": Entry(name="id", question="Participant ID", offered="P007"),
    "confirm": CONFIRM,
    "ratio": RATIO,
    "slider": SLIDER,
    "icons": ICONS,
    "fullest icons": replace(
        RATIO, heading="Problem 1 of 2", figure=icons(*FOUR), hint="Please type two numbers."
    ),
    "few icons": replace(SLIDER, figure=icons((7, 3), (6, 24), (6, 54))),
    "tree": replace(SLIDER, figure=tree(*TWO)),
    "widest tree": replace(ENTRY, figure=tree(*FOUR)),
    "wordy tree": replace(RATIO, figure=tree(*FOUR, leaf="get a {} electrocardiogram")),
    "sentence": replace(TRIAL, cues=(PROBLEM[:90],), options=(PROBLEM[:45], PROBLEM[:60])),
    "watching": feedback(TRIAL, question="It is Namitis.", correct="3"),
}
SMALL = (1024, 768)
SIZES = [SMALL, (1366, 768), (1920, 1080), (3840, 2160), (1080, 1920)]


def runs(frame):
    return [s for placed in frame.tiles for s in placed.tile.shapes if isinstance(s, Run)]


def assert_nothing_cut_or_covered(frame):
    boxes = [(p.x, p.y, p.x + p.tile.width, p.y + p.tile.height) for p in frame.tiles]
    for left, top, right, bottom in boxes:
        assert 0 <= left < right <= frame.size_px[0] and 0 <= top < bottom <= frame.size_px[1]
    for a, b in combinations(boxes, 2):
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]
    for tile in (placed.tile for placed in frame.tiles):
        for run in (shape for shape in tile.shapes if isinstance(shape, Run)):
            left, top, right, bottom = run.font.load().getbbox(run.text, anchor="ls")
            assert run.x + left >= 0 and run.x + right <= tile.width
            assert run.baseline + top >= 0 and run.baseline + bottom <= tile.height


def phrases(most):
    word = st.text("aeijmWÄg,1%", min_size=1, max_size=14)
    return st.lists(word, max_size=most).map(" ".join)
