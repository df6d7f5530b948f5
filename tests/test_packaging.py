"""What a release holds, and that it runs once installed away from the checkout. No network."""

import json
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import time
import venv
import zipfile
from functools import cache
from pathlib import Path

import pytest
from checkout import ROOT
from desk import Desk
from systems import UNDER_WINE

CHECKOUT = ROOT
LAYERS = ("analysis", "experiments", "stimuli")
ROOT_FILES = ("pyproject.toml", "MANIFEST.in", "README.md", ".gitignore", ".gitattributes")
SESSIONS = ("data/casscells/P001.jsonl", "data/P001.csv", "experiments/data/casscells/P001.jsonl")
PRIVATE = b"what a participant answered"

# Every program in a test's environment ends by naming the baserate files that it loaded.
WITNESS = """
import atexit, sys

@atexit.register
def report():
    for name, module in list(sys.modules.items()):
        if name.split(".")[0] == "baserate":
            print("loaded", module.__file__, file=sys.stderr)
"""


def run(*command, cwd):
    # Git's own variables, as set inside a hook, would point it back at the real repository.
    environment = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("GIT_", "PYTHONPATH", "DISPLAY"))
    }
    done = subprocess.run(
        list(map(str, command)),
        cwd=cwd,
        env=environment | {"PYTHONIOENCODING": "utf-8"},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def git(*arguments, cwd):
    if not shutil.which("git"):
        pytest.skip("Needs git, which Wine does not have." if UNDER_WINE else "Needs git.")
    author = ["-c", "user.name=Lab", "-c", "user.email=lab@example.org"]
    run("git", *author, "-c", "commit.gpgsign=false", *arguments, cwd=cwd)


class Installation:
    """A virtual environment that borrows the tests' libraries, but has a baserate of its own."""

    def __init__(self, folder, *requirement):
        venv.create(folder, symlinks=os.name != "nt")
        paths = sysconfig.get_paths("venv", vars={"base": folder, "platbase": folder})
        self.packages, self.scripts = Path(paths["purelib"]), Path(paths["scripts"])
        # A folder named in a .pth file has its own .pth files ignored, and so any editable install.
        borrowed = [*site.getsitepackages(), site.getusersitepackages()]
        (self.packages / "witness.py").write_text(WITNESS)
        (self.packages / "borrowed.pth").write_text("\n".join([*borrowed, "import witness\n"]))
        options = "--no-deps --no-index --no-build-isolation --no-cache-dir --ignore-installed"
        python = self.scripts / "python"
        run(python, "-m", "pip", "install", *options.split(), *requirement, cwd=folder)


def assert_ran_from(folder, stderr):
    lines = [line for line in stderr.splitlines() if line.startswith("loaded ")]
    loaded = [Path(line.removeprefix("loaded ")).resolve() for line in lines]
    assert loaded, stderr
    assert [file for file in loaded if not file.is_relative_to(folder.resolve())] == []


def package_files(folder):
    names = (file.relative_to(folder) for file in folder.rglob("*") if file.is_file())
    return {name.as_posix() for name in names if "__pycache__" not in name.parts}


def copy_without_links(source, folder):
    """Git for Windows and most ZIP tools make a symbolic link a text file that names its target."""
    shutil.copytree(source, folder, symlinks=True, ignore=shutil.ignore_patterns("data"))
    for layer in LAYERS:
        link = folder / "baserate" / layer
        link.unlink()
        link.write_text(f"../{layer}")
    return folder


@pytest.fixture(scope="module")
def bench():
    """Unlike pytest's own folders, this one is open to the user who runs the window."""
    with tempfile.TemporaryDirectory(prefix="baserate-", ignore_cleanup_errors=True) as name:
        Path(name).chmod(0o755)
        yield Path(name).resolve()


@pytest.fixture(scope="module")
def source(bench):
    """A copy of the working tree, as it is in a lab that has run sessions."""
    copy = bench / "source"
    litter = shutil.ignore_patterns("__pycache__", ".*", "*~", "data")
    for folder in ("baserate", *LAYERS):
        shutil.copytree(CHECKOUT / folder, copy / folder, symlinks=True, ignore=litter)
    for name in ROOT_FILES:
        shutil.copy(CHECKOUT / name, copy)
    for name in SESSIONS:
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        (copy / name).write_bytes(PRIVATE)
    return copy


@pytest.fixture(scope="module")
def expected(source):
    """Every file of the four layers, by its name inside the installed package."""
    face = {name for name in package_files(source / "baserate") if not name.startswith(LAYERS)}
    layers = {f"{layer}/{name}" for layer in LAYERS for name in package_files(source / layer)}
    return face | layers - set(SESSIONS)


@pytest.fixture(scope="module")
def build(source):
    @cache
    def built(kind):
        folder = source.parent / kind
        shutil.copytree(source, folder, symlinks=True)
        run(sys.executable, "-m", "build", "--no-isolation", f"--{kind}", cwd=folder)
        (archive,) = (folder / "dist").iterdir()
        return archive

    return built


@pytest.fixture(scope="module")
def repository(source):
    folder = source.parent / "repository"
    shutil.copytree(source, folder, symlinks=True)
    git("init", cwd=folder)
    git("add", "--all", cwd=folder)
    git("commit", "--no-verify", "--message", "Release", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def windows_clone(source):
    return copy_without_links(source, source.parent / "Müller lab")


@pytest.fixture(scope="module", params=["wheel", "git URL", "clone without symlinks"])
def installed(request, bench, build):
    if request.param == "wheel":
        requirement = build("wheel")
    elif request.param == "git URL":
        requirement = f"git+{request.getfixturevalue('repository').as_uri()}"
    else:
        requirement = request.getfixturevalue("windows_clone")
    return Installation(bench / f"venv-{request.param_index}", requirement)


def test_the_wheel_holds_every_file_of_the_layers_and_nothing_else(build, expected):
    with zipfile.ZipFile(build("wheel")) as wheel:
        names = {name for name in wheel.namelist() if ".dist-info/" not in name}
    assert names == {f"baserate/{name}" for name in expected}
    assert "baserate/stimuli/studies/casscells.toml" in names


def test_the_sdist_holds_no_session_and_installs_whole(build, bench, expected):
    with tarfile.open(build("sdist")) as sdist:
        contents = [sdist.extractfile(member).read() for member in sdist if member.isfile()]
    assert PRIVATE not in contents
    packages = Installation(bench / "venv from sdist", build("sdist")).packages
    assert package_files(packages / "baserate") == expected


def test_a_clone_on_windows_and_a_zip_archive_hold_no_links_and_no_sessions(
    repository, source, tmp_path
):
    """They are what `copy_without_links` makes, so that the other tests can do without git."""
    git("clone", "-c", "core.symlinks=false", repository, tmp_path / "clone", cwd=repository)
    git("archive", "--output", tmp_path / "main.zip", "HEAD", cwd=repository)
    shutil.unpack_archive(tmp_path / "main.zip", tmp_path / "unpacked")
    copy = copy_without_links(source, tmp_path / "copy")
    for folder in (tmp_path / "clone", tmp_path / "unpacked"):
        names = {name for name in package_files(folder) if not name.startswith(".git/")}
        assert names == package_files(copy) and names.isdisjoint(SESSIONS)
        for link in (f"baserate/{layer}" for layer in LAYERS):
            assert (folder / link).read_bytes() == (copy / link).read_bytes()


def test_the_demo_runs_inside_a_clone_on_windows_or_an_unpacked_zip_archive(source, tmp_path):
    """The README's first line, in which `python -m` imports the checkout and not the install."""
    checkout = copy_without_links(source, tmp_path / "baserate-main")
    python = Installation(tmp_path / "venv", checkout).scripts / "python"
    done = run(python, "-m", "baserate", "demo", cwd=checkout)
    assert_ran_from(checkout, done.stderr)
    assert list((checkout / "baserate-demo").rglob("report.html"))


def test_an_editable_clone_without_symlinks_finds_its_layers(windows_clone, bench):
    python = Installation(bench / "venv editable", "--editable", windows_clone).scripts / "python"
    imports = "import baserate.cli, baserate.experiments.window, baserate.analysis.readers"
    for cwd in (bench, windows_clone):
        assert_ran_from(windows_clone, run(python, "-c", imports, cwd=cwd).stderr)


def test_an_installed_copy_is_whole_and_runs_the_demo(installed, expected, tmp_path):
    assert package_files(installed.packages / "baserate") == expected
    done = run(installed.scripts / "baserate", "demo", cwd=tmp_path)
    assert_ran_from(installed.packages, done.stderr)
    (report, *_) = tmp_path.rglob("report.html")
    assert report.name in done.stdout
    assert "simulated" in report.read_text(encoding="utf-8").lower()


@pytest.mark.skipif(sys.version_info >= (3, 13), reason="PsychoPy needs Python 3.11 or 3.12.")
def test_an_installed_copy_runs_a_session(installed):
    with Desk() as desk:
        command = [installed.scripts / "baserate", "run", "casscells", "--participant", "P001"]
        program = desk.start(command, PYTHONPATH="")
        desk.wait_for_picture()

        def finished():
            # These keys answer every screen of this study, whichever one is showing.
            desk.press("space", "2", "Return")
            time.sleep(0.1)
            return not program.running

        desk.wait_for(finished, "the end of the session")
        assert program.wait() == 0, program.stderr
        assert_ran_from(installed.packages, program.stderr)
        (journal,) = (desk.home / "data").rglob("*.jsonl")
        _, *events = map(json.loads, journal.read_bytes().splitlines())
    answers = [event["response"] for event in events if event.get("screen") == "answer"]
    assert answers[-1].strip() == "2"
    assert events[-1]["outcome"] == "complete"
