"""Icon arrays and frequency trees, as laid out and as painted."""

from dataclasses import replace
from itertools import pairwise
from unittest.mock import MagicMock

import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st
from sample_screens import (
    FOUR,
    ICONS,
    RATIO,
    SCREENS,
    SIZES,
    SLIDER,
    SMALL,
    TWO,
    assert_nothing_cut_or_covered,
    icons,
    phrases,
    runs,
    tree,
)

from baserate.experiments.figures.shapes import PAPER, Box, Stroke, Symbols
from baserate.experiments.screens import Node
from baserate.experiments.tasks.word_problems.problem_screens import problem_screen
from baserate.experiments.window.drawing import textures
from baserate.experiments.window.drawing.layout import check_screen, lay_out
from baserate.experiments.window.drawing.picture import paint
from baserate.experiments.window.input.answers import Draft
from baserate.stimuli.loading import load_study, study_path
from baserate.support.errors import BaserateError


def figure(screen, size=SMALL):
    return max((p.tile for p in lay_out(screen, size).tiles), key=lambda tile: tile.height)


@pytest.mark.parametrize("tallies", [TWO, FOUR, ((1, 1), (3, 102))])
def test_each_case_is_one_icon_in_rows_of_ten(tallies):
    grid = figure(replace(RATIO, figure=icons(*tallies)))
    assert [len(group.places) for group in grid.shapes] == [n for pair in tallies for n in pair]
    places, side = [place for group in grid.shapes for place in group.places], grid.shapes[0].side
    assert side >= 10 and len(set(places)) == len(places)
    (x0, y0), (x1, _) = places[:2]
    pitch = x1 - x0
    assert pitch > side
    assert places[:100] == [(x0 + n % 10 * pitch, y0 + n // 10 * pitch) for n in range(100)]
    assert places[100][0] >= places[9][0] + 1.5 * pitch


def test_groups_differ_without_colour_and_the_legend_shows_each_beside_its_label():
    screen = SCREENS["fullest icons"]
    grid = figure(screen)
    image, silhouettes = paint(grid), set()
    for group in grid.shapes:
        x, y = group.places[0]
        icon = image.crop((x, y, x + group.side, y + group.side)).convert("L")
        half = (icon.getextrema()[0] + PAPER[0]) // 2
        silhouettes.add(bytes(grey < half for grey in icon.tobytes()))
    assert len(silhouettes) == 8

    shapes = [shape for placed in lay_out(screen, SMALL).tiles for shape in placed.tile.shapes]
    legend = {
        label.text: (key.form, key.filled, key.colour)
        for key, label in pairwise(shapes)
        if isinstance(key, Symbols) and hasattr(label, "text")
    }
    assert legend == {
        group.label: (drawn.form, group.marked, drawn.colour)
        for group, drawn in zip(screen.figure.groups, grid.shapes, strict=True)
    }


@pytest.mark.parametrize("name", ["widest tree", "wordy tree"])
def test_a_trees_lines_join_each_count_to_its_parts(name):
    shapes, root = figure(SCREENS[name]).shapes, SCREENS[name].figure
    counts = {box: shapes[n + 1].text for n, box in enumerate(shapes) if isinstance(box, Box)}

    def at(point):
        x, y = point
        [count] = [
            count
            for box, count in counts.items()
            if 0 <= x - box.x <= box.width and 0 <= y - box.y <= box.height
        ]
        return int(count)

    joined = [tuple(map(at, shape.points)) for shape in shapes if isinstance(shape, Stroke)]
    assert joined == [(n.count, c.count) for n in (root, *root.children) for c in n.children]


@settings(max_examples=40, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    tallies=st.lists(st.tuples(st.integers(1, 125), st.integers(0, 125)), min_size=2, max_size=4),
    words=phrases(7),
    as_tree=st.booleans(),
    screen=st.sampled_from([RATIO, SLIDER]),
    size=st.sampled_from(SIZES),
)
def test_a_figure_that_fits_the_smallest_screen_is_whole_on_any(
    tallies, words, as_tree, screen, size
):
    drawn = tree(*tallies, leaf=words) if as_tree else icons(*tallies, label=words)
    screen = replace(screen, figure=drawn)
    assume(not lay_out(screen, SMALL).unreadable)
    assert_nothing_cut_or_covered(lay_out(screen, size, Draft("100")))


@pytest.mark.parametrize("study", ["cosmides-tooby", "three-hypotheses", "mammography"])
@pytest.mark.parametrize("answer", ["percent", "ratio", "slider"])
@pytest.mark.parametrize("form", ["probabilities", "frequencies", "icons", "tree"])
def test_the_bundled_problems_fit_in_every_format(tmp_path, study, answer, form):
    source = study_path(study).read_text(encoding="utf-8").partition("[conditions.")[0]
    chosen = f'format = "{form}"\n' + ("" if answer == "percent" else f'answer = "{answer}"\n')
    path = tmp_path / "study.toml"
    path.write_text(source.replace("kind = ", chosen + "kind = "), encoding="utf-8")
    [design] = load_study(path).conditions.values()
    task = design.tasks["questionnaire"]
    screen = problem_screen(design, task, next(iter(task.problems)), 1)
    if answer != "slider":
        screen = replace(screen, hint=design.say(f"hint_{answer}"))
    frame = lay_out(screen, SMALL)
    assert_nothing_cut_or_covered(frame)
    assert not frame.unreadable and min(run.font.size_px for run in runs(frame)) >= 16


@pytest.mark.parametrize(
    ("screen", "cause"),
    [
        (replace(RATIO, figure=icons(*TWO, label="发")), "no glyph"),
        (replace(RATIO, figure=tree(*TWO, leaf="发")), "no glyph"),
        (replace(RATIO, out_of="发"), "no glyph"),
        (replace(SLIDER, ends=("0", "发")), "no glyph"),
        (replace(RATIO, figure=icons(*FOUR, label="Culprit " * 30)), "Culprit.*does not fit"),
        (replace(RATIO, figure=tree(*FOUR, leaf="Culprit " * 30)), "Culprit.*does not fit"),
        (replace(RATIO, figure=Node(9, "W" * 200, (Node(9, "a"),))), "WWW.*does not fit"),
        (replace(RATIO, out_of="Culprit" * 30), "Culprit.*does not fit"),
        (replace(SLIDER, ends=("0", "Culprit" * 9)), "Culprit.*does not fit"),
        (replace(SLIDER, unit="Culprit " * 9), "Culprit.*does not fit"),
        (replace(RATIO, figure=icons((1, 0), (500, 500))), "this has 1001"),
        (replace(RATIO, figure=icons(*[(1, 1)] * 5)), "at most 4 hypotheses"),
    ],
)
def test_what_cannot_be_shown_is_refused(screen, cause):
    with pytest.raises(BaserateError, match=cause):
        check_screen(screen)


def test_a_key_repaints_its_box_and_nothing_else(monkeypatch):
    painted = []
    monkeypatch.setattr(textures, "paint", lambda tile: painted.append(tile) or paint(tile))
    monkeypatch.setattr(textures, "ctypes", MagicMock())
    card = textures.Textures(MagicMock())
    card.draw(lay_out(ICONS, SMALL))
    assert figure(ICONS) in painted
    painted.clear()
    for length in range(1, 6):
        card.draw(lay_out(ICONS, SMALL, Draft("1" * length)))
    assert [tile.shapes[2].text for tile in painted] == ["1" * n for n in range(1, 6)]
