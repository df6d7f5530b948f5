"""What is written: the promised tables, figures in three formats, and one page."""

import re
from xml.etree import ElementTree

import pandas as pd
import pytest
from made_up import answers, choosers, page_text

import baserate
from baserate.analysis.report import canvas

SCRIPT, FORMULA = "<script>alert(1)</script>", "=1+1"
PROMISED = {
    "participants": "participant condition included reason",
    "answers": "participant problem answer estimate bayes correct strategies",
    "problems": "condition problem n n_correct bayes median",
    "weights": "condition term estimate ci_low ci_high",
    "trials": "participant phase symptoms response trial block disease condition correct rt",
    "transfer": "condition probe choice n observed ci_low ci_high bayes",
}


@pytest.fixture(scope="module")
def tables():
    typed = ["10%", "25%", "70%", SCRIPT, FORMULA]
    problems = {SCRIPT: (0.1, 0.7, 0.2), FORMULA: (0.5, 0.7, 0.2), "third": (0.1, 0.9, 0.2)}
    asked = pd.concat(answers(typed, rates, problem=name) for name, rates in problems.items())
    chosen = choosers([3, 8], prefix=FORMULA, condition=SCRIPT + "$x^$")
    return [asked.replace({"participant": {"p3": SCRIPT}}), chosen]


@pytest.fixture(scope="module")
def results(tables, tmp_path_factory):
    return baserate.analyze(tables, out=tmp_path_factory.mktemp("report"))


def written(results, name):
    return pd.read_csv(results.report.parent / "tables" / f"{name}.csv", dtype=str)


@pytest.mark.parametrize("name", PROMISED)
def test_a_table_has_the_promised_columns(results, name):
    assert set(PROMISED[name].split()) <= set(written(results, name))
    assert len(written(results, name)) == len(results[name])


def test_probabilities_are_proportions_at_full_precision(results):
    problems = written(results, "problems")
    assert list(problems.condition) == ["all"] * 3
    assert list(map(float, problems.bayes)) == pytest.approx([7 / 25, 7 / 9, 1 / 3], rel=1e-14)


def test_markup_stays_text_in_the_page_and_the_figures(results):
    assert "<script" not in page_text(results)
    assert "&lt;script&gt;alert(1)" in page_text(results)
    drawn = [ElementTree.parse(path) for path in results.report.parent.glob("figures/*.svg")]
    parts = [part for figure in drawn for part in figure.iter()]
    assert any(SCRIPT in (part.text or "") for part in parts)
    assert not any(part.tag.endswith("script") for part in parts)


def test_no_cell_is_a_formula_and_python_gets_the_text_as_typed(results):
    cells = {cell for name in results for cell in written(results, name).stack().dropna()}
    assert f"'{FORMULA}" in cells
    assert not [cell for cell in cells if cell.startswith("=")]
    assert FORMULA in set(results.answers.answer)


def test_the_page_needs_no_other_file_and_each_figure_has_three(results):
    page = page_text(results)
    assert {link[:1] for link in re.findall(r'(?:src|href)="(?!data:)([^"]*)', page)} == {"#"}
    names = re.findall(r"figures/([\w-]+) ", page)
    assert {"answers", "tolerance", "strategies", "learning", "transfer"} <= set(names)
    expected = {f"{name}.{kind}" for name in names for kind in ("svg", "pdf", "png")}
    assert {path.name for path in results.report.parent.glob("figures/*")} == expected


def test_the_same_input_gives_the_same_files(tables, results, tmp_path):
    def contents(folder):
        return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    baserate.analyze(tables, out=tmp_path)
    assert contents(tmp_path) == contents(results.report.parent)


@pytest.fixture
def figures(monkeypatch):
    """The figures of the next report, by name. They are not drawn."""
    made = {}
    monkeypatch.setattr(
        canvas, "save", lambda figure, stem, _: made.update({stem.name: figure}) or b""
    )
    return made


def test_long_labels_are_whole_and_inside_their_figure(figures, tmp_path):
    names = [f"{'shown as an icon array under time pressure, ' * 2}group {n}" for n in range(3)]
    groups = [choosers([3, 8], prefix=name, condition=name) for name in names]
    baserate.analyze(pd.concat(groups), out=tmp_path)
    figure = figures["learning"]
    assert [" ".join(panel.get_title("left").split()) for panel in figure.axes] == names
    figure.draw_without_rendering()
    assert figure.get_tightbbox().x1 <= figure.get_figwidth()


def test_a_papers_whole_table_has_a_panel_for_each_case(figures, tmp_path):
    baserate.simulate("kruschke-1996", 2, seed=1, data=tmp_path / "data")
    baserate.analyze(tmp_path / "data", out=tmp_path / "out")
    panels = figures["published"].axes
    assert len(panels) == 9 and panels[3].get_title("left") == "PC+PR"
    choices = [label.get_text() for label in panels[3].get_yticklabels()]
    assert choices == ["chose C", "chose R", "chose Co", "chose Ro"]


def test_with_one_base_rate_only_the_weight_on_the_evidence_is_drawn(figures, tmp_path):
    typed = {0.6: ["60%", "55%"], 0.7: ["70%", "60%"], 0.9: ["90%", "70%"]}
    table = pd.concat(answers(own, (0.5, hit, 1 - hit)) for hit, own in typed.items())
    page = page_text(baserate.analyze(table, out=tmp_path))
    assert "likelihood-weight" in figures and "weights" not in figures
    assert "A weight is missing where its rate was the same in every problem" in page
