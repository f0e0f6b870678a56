"""The wheel has all that a checkout has, and works outside one."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
DATA_FOLDERS = ("agents", "assets", "blender_scripts", "curricula")

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The unpacked wheel, which is built from the source distribution."""
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, ROOT], check=True, capture_output=True)
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        wheel.extractall(folder / "site")
    return folder / "site"


def files_in(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path for path in paths if "__pycache__" not in path.parts}


def run_from(site, script):
    """Runs Python code with the unpacked wheel in place of the checkout, and gives what it printed."""
    command = [sys.executable, "-c", f"import gymnasium, simgen\nprint(simgen.__file__)\n{script}"]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": str(site)}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith(str(site))
    return done.stdout


def test_it_has_the_package_and_its_data_and_nothing_else(site):
    assert {path.name.split("-")[0] for path in site.iterdir()} == {"simgen"}
    data = {Path("data", folder, path) for folder in DATA_FOLDERS for path in files_in(ROOT / folder)}
    assert files_in(site / "simgen") == files_in(ROOT / "simgen") | data


def test_it_finds_its_data_outside_the_checkout(site):
    printed = run_from(site, "print(simgen.list_families(), simgen.load_robot('jackal').body.radius)")
    assert "'flat'" in printed
    assert "0.267" in printed


@pytest.mark.long
def test_it_runs_the_demo_outside_the_checkout(site):
    run_from(
        site,
        "from simgen.apps.cli.main import run\n"
        "gymnasium.make('simgen/PointNav-v0').reset()\n"
        "raise SystemExit(run(['demo', '--steps', '20000']))",
    )
    assert "success on 400 episodes" in Path("simgen-demo/report.html").read_text()
