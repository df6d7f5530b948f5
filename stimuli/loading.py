"""From a study file to a `Study`: stock words, then the file, its language and each condition."""

import re
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from baserate.stimuli.bundled import STUDIES, VERSIONS_IN_0_2, bundled_studies
from baserate.stimuli.checks.authoring import check_claims, check_keys, check_sentences
from baserate.stimuli.checks.exclusion_rules import refuse_idle_rules
from baserate.stimuli.checks.readiness import (
    Keys,
    refuse_stale_text,
    refuse_unasked,
    refuse_undisplayable,
)
from baserate.stimuli.schema import MAX_CONDITIONS, MAX_FILE_BYTES, SchemaError, refuse_unknown
from baserate.stimuli.study import NO_CONDITION, About, Design, Study
from baserate.stimuli.tasks.word_problems.defaults import shared_populations, with_defaults
from baserate.stimuli.tasks.word_problems.problem import Problem
from baserate.stimuli.toml_errors import Place, explain, explain_syntax
from baserate.stimuli.wording import stock_text, stock_wording
from baserate.support.errors import BaserateError, suggest
from baserate.support.textfile import decode_file, read_text

StudySource = str | Path | Study
Settings = dict[str, Any]
_LONGEST_FILE_NAME = 250
# Settings that hold words for participants, and so must be given again in each language.
_WORDED = re.compile(
    r"(^|\.)(text|names|scenario)\.|\.(text|question|instructions|check|options|pages)$"
)
# The window's hints and the experimenter's screens. They are in no design's version, but a study in
# a language that does not ship must translate them. Adding to this list would stop such study files
# from loading, so any other hint falls back to English until the file gives it.
_REQUIRED_SENTENCES = {
    *("participant_question", "participant_footer", "participant_used", "participant_bad"),
    *("stop_question", "stop_no", "stop_yes"),
    *("press_space", "press_digit", "press_enter", "press_enter_or_skip"),
    *("press_ratio", "press_slider"),
    *("hint_whole_number", "hint_percent", "hint_proportion", "hint_ratio"),
}


def study_path(study: str | Path) -> Path:
    if str(study).lower() in bundled_studies():
        return STUDIES / f"{str(study).lower()}.toml"
    path = Path(study)
    if "\n" in str(study) or len(path.name) > _LONGEST_FILE_NAME:
        raise BaserateError("Give a bundled study's name or a file's path, and not a study's text.")
    if path.is_file():
        return path
    if (beside := Path(f"{path}.toml")).is_file():
        return beside
    if path.suffix or len(path.parts) > 1:
        raise BaserateError(f"{path}: there is no such study file.")
    raise BaserateError(f"There is no study '{study}'. {suggest(str(study), bundled_studies())}")


def study_name(study: str | Path) -> str:
    """The name under which sessions are stored, even if the file has since been broken or moved."""
    if str(study).lower() in bundled_studies():
        return str(study).lower()
    path = Path(study) if Path(study).is_file() else Path(f"{study}.toml")
    source = read_text(path, MAX_FILE_BYTES) if path.is_file() else ""
    named = re.search(r"""^\s*name\s*=\s*["']([\w-]+)["']""", source.split("\n[")[0], re.MULTILINE)
    return named[1] if named else Path(study).stem


def read_source(path: Path) -> str:
    """A file in Unicode or Windows-1252. No other is guessed, since £5 could be shown as Ј5."""
    decoded = decode_file(path, MAX_FILE_BYTES)
    if decoded.is_unicode:
        return decoded.text
    source = decode_file(path, MAX_FILE_BYTES, "cp1252").text
    if garbled := re.search(r"[^\x00-\x7f]{4}", source):  # as another script looks in Windows-1252
        line = source.count("\n", 0, garbled.start()) + 1
        raise BaserateError(f"{path}, line {line}: this is not text in UTF-8. Save it as UTF-8.")
    return source


def read_toml(path: Path) -> tuple[str, Settings]:
    source = read_source(path)
    try:
        return source, tomllib.loads(source)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise explain_syntax(path, source, error) from None


def languages(path: Path) -> list[str]:
    """A study's own language, and then those that it is translated into."""
    settings = read_toml(path)[1]
    return [str(settings.get("language", "en")).lower(), *settings.get("languages", {})]


def load_study(study: StudySource, language: str | None = None) -> Study:
    """Read a bundled study by its name, or a study file by its path."""
    return study if isinstance(study, Study) else _load(study, language, to_run=False)


def load_to_run(study: str | Path, language: str | None = None) -> Study:
    """Read a study, and also refuse what must be put right before anyone takes part."""
    return _load(study, language, to_run=True)


def bundled_with_version(name: str, version: str) -> Study | None:
    """The bundled study that has this version, today or in release 0.2.0."""
    if name not in bundled_studies():
        return None
    for language in languages(study_path(name)):
        study = load_study(name, language)
        if version in (study.version, VERSIONS_IN_0_2.get((name, language))):
            return study
    return None


def _load(name: str | Path, language: str | None, *, to_run: bool) -> Study:
    path = study_path(name)
    source, settings = read_toml(path)
    # Where a mistake is looked for: in the tables that override first.
    within: list[Place] = [()]
    try:
        study = _resolve(settings, path, language, within)
        if to_run:
            _refuse_unready(study, within)
    except (ValidationError, SchemaError) as error:
        raise explain(path, source, error, within) from None
    return study


@contextmanager
def _in_condition(name: str, within: list[Place]) -> Iterator[None]:
    """A mistake leaves `within` as it is, so that the condition's own lines are searched first."""
    outer = within.copy()
    within[:0] = [(*place, "conditions", name) for place in outer]
    yield
    within[:] = outer


def _refuse_unready(study: Study, within: list[Place]) -> None:
    keys: Keys = {}
    for name, design in study.conditions.items():
        with _in_condition(name, within):
            refuse_unasked(design)
            refuse_stale_text(name, design, keys)
            refuse_undisplayable(design, study.shown_as_written)
    refuse_idle_rules(study)


def _resolve(settings: Settings, path: Path, language: str | None, within: list[Place]) -> Study:
    refuse_unknown(settings, [*About.model_fields, *Design.model_fields, "conditions", "languages"])
    settings.setdefault("name", path.stem)
    translations = _tables(settings, "languages")
    own = str(settings.get("language", "en"))
    language = (language or own).lower()
    if language != own.lower():
        if language not in translations:
            remedy = suggest(language, [own, *translations])
            raise BaserateError(f"{path}: the study has no language '{language}'. {remedy}")
        within.insert(0, ("languages", language))
        settings = _without_stock(settings, stock_wording(own))
        _refuse_untranslated(settings, translations[language], language)
        settings = merged(settings, translations[language]) | {"language": language}

    conditions = _tables(settings, "conditions") or {NO_CONDITION: {}}
    if len(conditions) > MAX_CONDITIONS:
        raise SchemaError(f"a study can have at most {MAX_CONDITIONS} conditions.", "conditions")
    about = {key: settings.pop(key) for key in About.model_fields if key in settings}
    shared = merged(stock_wording(language.partition("-")[0]), settings)
    designs = {}
    for name, overrides in conditions.items():
        with _in_condition(name, within):
            _refuse_unknown_tasks(shared, overrides)
            designs[name] = _design(merged(shared, overrides), path, language)
    populations = shared_populations(designs)
    checked: set[Problem] = set()
    for name, design in designs.items():
        with _in_condition(name, within):
            designs[name] = with_defaults(design, populations)
            check_keys(designs[name], checked)
    study = Study.model_validate(about | {"conditions": designs})
    check_claims(study.claims)
    return study


def _design(settings: Settings, path: Path, language: str) -> Design:
    settings = {"names": {}, "text": {}} | settings
    if isinstance(settings["names"], dict):
        settings["names"] = {"symptoms": (), "diseases": ()} | settings["names"]
    if isinstance(settings.get("font"), str) and settings["font"] != Path(settings["font"]).name:
        # A journal holds the whole study, and must hold no path from this computer.
        raise SchemaError(
            f"give only the font file's name, and put the file beside {path.name}.", "font"
        )
    design = Design.model_validate(settings)
    check_sentences(design)
    given = design.text
    design = design.replace(
        text=given | {k: v for k, v in stock_text(language).items() if k not in given}
    )
    if missing := _missing_sentences(design, given):
        raise SchemaError(
            f"no stock words ship for '{language}', so give those that this study shows. "
            "Missing: "
            f"{', '.join(missing)}. `baserate new` writes them out to translate.",
            "text",
        )
    return design


def _missing_sentences(design: Design, given: Collection[str]) -> list[str]:
    """Those that would appear in English. A sentence that the design never shows is not needed."""
    missing = [key for key in design.text if key not in given]
    return [
        key
        for key in missing
        if key in _REQUIRED_SENTENCES
        or design.replace(text=design.text | {key: "?"}).version != design.version
    ]


def _refuse_unknown_tasks(shared: Settings, overrides: Settings) -> None:
    """A condition may add a task, but one with no kind is a misspelt name."""
    known, changed = shared.get("tasks"), overrides.get("tasks")
    if isinstance(known, dict) and isinstance(changed, dict):
        for name, task in changed.items():
            if name not in known and not (isinstance(task, dict) and "kind" in task):
                raise SchemaError(f"there is no such task. {suggest(name, known)}", "tasks", name)


def _tables(settings: Settings, key: str) -> dict[str, Settings]:
    """Take out a table of tables, such as the conditions."""
    tables = settings.pop(key, {})
    if not isinstance(tables, dict) or not all(isinstance(t, dict) for t in tables.values()):
        raise SchemaError(f"write each as a table of its own: [{key}.name].", key)
    return tables


def merged(base: Settings, overrides: Settings) -> Settings:
    """Tables merge key by key. A list replaces a list, and `false` takes a setting out."""
    both = dict(base)
    for key, value in overrides.items():
        if isinstance(value, dict) and isinstance(base.get(key), dict):
            both[key] = merged(base[key], value)
        elif value is False and key in base and not isinstance(base[key], bool):
            del both[key]
        else:
            both[key] = value
    return both


def _without_stock(settings: Settings, stock: Settings) -> Settings:
    """Stock words that a file only repeats give way to another language's stock words."""
    return settings | {
        table: {key: words for key, words in settings[table].items() if words != known.get(key)}
        for table, known in stock.items()
        if isinstance(settings.get(table), dict)
    }


def _leaves(settings: Settings, above: Place = ()) -> list[Place]:
    return [
        leaf
        for key, value in settings.items()
        for leaf in (_leaves(value, (*above, key)) if isinstance(value, dict) else [(*above, key)])
    ]


def _refuse_untranslated(settings: Settings, translation: Settings, language: str) -> None:
    """Nobody should meet one screen in the wrong language."""
    translated = set(_leaves(translation))
    for leaf in _leaves(settings):
        if _WORDED.search(".".join(map(str, leaf))) and leaf not in translated:
            raise SchemaError(
                f"this has no translation. Give it under [languages.{language}].", *leaf
            )
