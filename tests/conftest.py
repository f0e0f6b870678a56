import gc
import importlib.util
import os

import pytest
import yaml

import simgen
from tests.model_server import ModelServer
from tests.scenes import DIVIDED, world

EXPECTS_PYBULLET = bool(os.environ.get("SIMGEN_TESTS_NEED_PROGRAMS") or importlib.util.find_spec("pybullet"))


def pytest_collection_finish():
    """The tests and their imports live to the end, and scanning them for garbage would take a tenth of the time."""
    gc.freeze()


def pytest_runtest_setup(item):
    """`make test` installs no PyBullet, which needs a compiler on some systems. Its tests have its name in their id."""
    if "pybullet" in item.nodeid and not EXPECTS_PYBULLET:
        pytest.skip("PyBullet is not installed: run `make install`")


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """Each test works in an empty folder, and with no key, so that none can reach a hosted model."""
    monkeypatch.chdir(tmp_path)
    providers = ("OPENAI_", "ANTHROPIC_", "GOOGLE_", "GEMINI_", "SIMGEN_MODEL_", "SIMGEN_PATH")
    for name in [name for name in os.environ if name.startswith(providers) or name.endswith("_API_KEY")]:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SIMGEN_SKILLS", str(tmp_path.with_name(f"{tmp_path.name}-skills")))
    monkeypatch.setattr("simgen.core.files.output._notes_folder", lambda: tmp_path.with_name(f"{tmp_path.name}-notes"))


@pytest.fixture(scope="session", autouse=True)
def no_skills_of_the_user(tmp_path_factory):
    """For the fixtures that are made before any test's own isolation."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SIMGEN_SKILLS", str(tmp_path_factory.mktemp("skills")))
        yield


@pytest.fixture(scope="session")
def divided():
    return world(DIVIDED)


@pytest.fixture(scope="session")
def varied():
    """Two worlds of each built-in family."""
    families = [simgen.load_family(name) for name in ("flat", "obstacle_field", "maze")]
    return [family.build(seed, sampling=simgen.Sampling(8)) for family in families for seed in (1, 2)]


@pytest.fixture(scope="session")
def pack(varied, tmp_path_factory):
    return simgen.write_pack(varied, tmp_path_factory.mktemp("packs") / "varied")


@pytest.fixture
def server(monkeypatch):
    with ModelServer() as running:
        monkeypatch.setenv("OPENAI_BASE_URL", running.url)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield running


@pytest.fixture
def small_curriculum(tmp_path):
    """Writes a curriculum that is quick to climb, and gives its path."""

    def write(**changes):
        levels = [
            {
                "name": "open",
                "request": "a 6 by 6 m yard with a crate",
                "path": [1.2, 2],
                "heading": 10,
                "threshold": 0.3,
            },
            {"name": "<rooms>", "request": "two rooms with a chair", "path": [2, 5], "threshold": 1},
        ]
        small = {"worlds": 6, "episodes": 4, "teachers": {"ladder": {"window": 50}}}
        path = tmp_path / "curriculum.yaml"
        path.write_text(yaml.safe_dump({"levels": levels, **small, **changes}))
        return path

    return write
