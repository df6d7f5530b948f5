"""Small plain tables, for tests whose right results can be worked out by hand."""

import re

import pandas as pd

CASSCELLS = (0.001, 1, 0.05)
NOT_A_NUMBER = re.compile(r"\b(nan|NaN|inf|None(?! of))\b|&lt;NA&gt;")


def answers(typed, rates=CASSCELLS, prefix="p", **columns):
    """One person for each typed answer."""
    people = [f"{prefix}{number}" for number in range(len(typed))]
    problem = dict(zip(["prior", "hit_rate", "false_alarm_rate"], rates, strict=True))
    return pd.DataFrame({"participant": people, **problem, "answer": typed, **columns})


def block(pairs=1, common=3, rare=1):
    """The (symptoms, disease) of one block of training."""
    return [
        case
        for n in range(1, pairs + 1)
        for case in [(f"I{n}+PC{n}", f"C{n}")] * common + [(f"I{n}+PR{n}", f"R{n}")] * rare
    ]


def person(name, transfer=None, training=None, errors=(), **columns):
    """One person's trials. `transfer` maps a case to its responses, with - for a timeout.

    Training is answered rightly, but for the trials in `errors`, which count from 0.
    """
    swap = str.maketrans("CR", "RC")
    rows = [
        ("training", case, disease, disease.translate(swap) if trial in errors else disease)
        for trial, (case, disease) in enumerate(block() if training is None else training)
    ]
    rows += [
        ("transfer", case, "", response.strip("-"))
        for case, responses in (transfer or {}).items()
        for response in responses.split()
    ]
    table = pd.DataFrame(rows, columns=["phase", "symptoms", "disease", "response"])
    return table.assign(participant=name, **columns)


def choosers(rare_counts, of=10, case="PC1+PR1", prefix="p", **columns):
    """One person for each count of rare choices on one case."""
    return pd.concat(
        person(f"{prefix}{number}", {case: "R1 " * rare + "C1 " * (of - rare)}, **columns)
        for number, rare in enumerate(rare_counts)
    )


def said(results):
    return " ".join(sentence for sentences in results.findings.values() for sentence in sentences)


def page_text(results):
    """The written report without its pictures and styles."""
    page = results.report.read_text("utf-8")
    return re.sub(r"base64,[^\"]*|<style>.*</style>", "", page, flags=re.DOTALL)
