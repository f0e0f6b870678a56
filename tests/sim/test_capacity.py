"""A batch or a training that cannot fit in memory is refused at once, with a size that does."""

import re
import subprocess
import sys
import tracemalloc
from pathlib import Path

import gymnasium
import pytest

import simgen
from simgen.sim import capacity
from simgen.sim.envs import get_simulator
from tests.presets import small_preset

ID = "simgen/PointNav-v0"


def under_a_limit(code):
    """The output of code in a process with 6 GB of address space, so that a missing check harms nothing."""
    limit = "import resource; resource.setrlimit(resource.RLIMIT_AS, (6 * 10**9,) * 2)\nimport gymnasium, simgen\n"
    done = subprocess.run([sys.executable, "-c", limit + code], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr[-2000:]
    return done.stdout


@pytest.mark.slow
def test_every_form_refuses_too_many_environments_and_the_size_that_it_names_works():
    output = under_a_limit(f"""
import re
late = simgen.Robot(drive=simgen.Drive(period=0.001, latency=5))
for make in (
    lambda: gymnasium.make_vec({ID!r}, num_envs=10**7),
    lambda: gymnasium.make_vec({ID!r}, num_envs=10**30, sensors=()),
    lambda: gymnasium.make_vec("simgen/ObjectNav-v0", num_envs=10**5, sensors=(), flatten=True),
    lambda: gymnasium.make_vec({ID!r}, num_envs=256, sensors="rgb", resolution=(2048, 2048)),
    lambda: gymnasium.make_vec({ID!r}, num_envs=10**5, sensors="lidar", robot=simgen.Robot(lidar=simgen.Lidar(8192))),
    lambda: gymnasium.make_vec({ID!r}, num_envs=10**5, sensors=(), robot=late, actions="continuous"),
    lambda: simgen.make_sb3_env(num_envs=10**7),
    lambda: gymnasium.make_vec({ID!r}, num_envs=20_000, sensors="route"),
):
    try:
        make()
    except simgen.InputError as error:
        print(message := str(error))
size = int(re.search(r"Use num_envs=(\\d+)", message)[1])
gymnasium.make_vec({ID!r}, num_envs=size, sensors="route").reset(seed=0)
""")
    assert len(re.findall(r"GB of memory, and there are \d\.\d\. Use num_envs=\d+", output)) == 8


@pytest.mark.slow
def test_a_learner_file_that_cannot_fit_is_refused_and_no_run_is_made(divided):
    simgen.write_pack([divided], "pack")
    changes = [
        {"num_envs": 10**7},
        {"rollout_steps": 10**7},
        {"lstm": 10**6},
        {"layers": [10**6, 10**6]},
        {"sensors": ["rgb"], "camera": {"resolution": [2048, 2048]}},
    ]
    files = [small_preset(file=f"{number}.yaml", **change) for number, change in enumerate(changes)]
    output = under_a_limit(f"""
import sys
from simgen.apps.cli.main import run
sys.stderr = sys.stdout
for file in {files!r}:
    assert run(["train", "pack", "--out", "run", "--learner", file]) == 2
""")
    assert output.count("GB of memory") == len(changes)
    for key in ("num_envs", "rollout_steps", "lstm", "resolution"):
        assert re.search(rf"would fit with .*{key}: \[?\d+", output)
    assert not Path("run").exists()


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"sensors": ("route", "ways"), "novelty_reward": 0.1},
        {"sensors": ("rgb", "depth"), "resolution": (96, 96)},
        {"sensors": ("rgb",), "flatten": True},
    ],
    ids=str,
)
def test_the_estimate_is_above_what_is_allocated_and_within_four_times_that(varied, options):
    def peak(num_envs):
        tracemalloc.start()
        env = gymnasium.make_vec(ID, num_envs=num_envs, pack=varied[:1], **options)
        held = [env.reset(seed=0), env.step([0] * num_envs)]
        held.append(env.step([0] * num_envs))
        allocated = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return allocated, get_simulator(env)

    # The first call loads the kernels.
    peak(1)
    few, _ = peak(100)
    many, sim = peak(200)
    measured = (many - few) / 100
    assert measured < capacity.environment_bytes(sim.policy_spec, sim.options) < 4 * measured


def test_a_containers_limit_counts(monkeypatch):
    Path("memory.max").write_text("50000000\n")
    monkeypatch.setattr(capacity, "_CGROUP_LIMITS", (Path("memory.max"),))
    with pytest.raises(simgen.InputError, match="Use num_envs=256"):
        gymnasium.make_vec(ID, num_envs=2000)
