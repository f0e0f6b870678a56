"""A real Ray cluster of two nodes. It has nothing but loopback, and neither node can see the user's folder."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

import simgen
from simgen.apps.cli.main import run as command
from simgen.core.files.archives import RemoteFile, unzip_bytes
from simgen.core.files.plugins import module_of, needed_files
from simgen.core.parallel import cluster
from simgen.core.parallel.cluster import RayPool
from simgen.core.parallel.node import code_digest
from tests.apps.studio.running import until
from tests.experiments.test_running import stored, study
from tests.maps import FEW, ros_map
from tests.namespaces import run_apart
from tests.presets import small_preset

ADDRESS = "127.0.0.1:6390"
# Ray would otherwise report its use, look for a cloud's metadata service, and put the LAN's address for loopback.
QUIET = {"RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_AUTH_MODE": "token"}
REQUEST = ["generate", "a 7 by 6 m yard with three crates and a totem", "--episodes", "3", "--count", "200"]


@pytest.mark.slow
@pytest.mark.parametrize("scenario", ["small_jobs", pytest.param("large_jobs", marks=pytest.mark.long)])
def test_a_cluster_gives_what_one_machine_gives(scenario):
    Path("home").mkdir()
    Path("home/ray_bootstrap_config.yaml").write_text("{}\n")
    run_apart("tests.core.parallel.test_cluster", scenario, HOME=str(Path("home").absolute()), **QUIET)


def small_jobs():
    start_cluster()
    tasks_run_on_both_nodes_and_see_only_what_they_carry()
    a_base_travels()
    assert not list(Path("/mnt").glob("tmp*/simgen-ray-*"))


def large_jobs():
    start_cluster()
    the_same_200_worlds_come_although_a_worker_is_killed()
    an_evaluation_is_that_of_local_workers()
    an_experiment_is_that_of_one_machine()
    assert not list(Path("/mnt").glob("tmp*/simgen-ray-*"))


def start_cluster():
    """The nodes end with the namespace."""
    assert [
        name for _, name in socket.if_nameindex() if name != "lo" and not name.startswith(("tunl", "sit", "ip6"))
    ] == []
    subprocess.run(["mount", "-t", "tmpfs", "none", "/mnt"], check=True)
    (mine := Path("mine").absolute()).mkdir()
    hiding = ["unshare", "--mount", "sh", "-c", f'mount -t tmpfs none "{mine}" && exec "$@"', "sh"]
    nodes = subprocess.Popen([*hiding, sys.executable, "-c", f"import {__name__} as m; m.be_two_nodes()"], cwd="/mnt")
    until(lambda: nodes.poll() is not None or Path("/mnt/ready").exists())
    os.chdir(mine)


def be_two_nodes():
    from ray.cluster_utils import Cluster

    nodes = Cluster()
    for node, role in enumerate(({"gcs_server_port": 6390, "temp_dir": "/mnt/ray", "include_dashboard": False}, {})):
        os.environ["TMPDIR"] = f"/mnt/tmp{node}"
        Path(os.environ["TMPDIR"], "ray").mkdir(parents=True)
        nodes.add_node(num_cpus=1, node_ip_address="127.0.0.1", object_store_memory=200_000_000, **role)
    Path("/mnt/ready").touch()
    signal.pause()


def look(paths):
    subprocess.run(["sleep", "0.5"])
    return os.environ["TMPDIR"], [Path(path).exists() for path in paths]


def tasks_run_on_both_nodes_and_see_only_what_they_carry():
    (note := Path("note.txt").absolute()).write_text("here")
    Path("credentials.py").write_text("KEY = 'secret'\n")
    with RayPool(ADDRESS) as pool:
        assert pool.submit(os.listdir)() == []
        seen = list(pool.map(look, [(note, RemoteFile(note))] * 12))
        with pytest.raises(simgen.InputError, match="There is no pack"):
            pool.submit(simgen.load_pack, "nowhere")()
    assert {node for node, _ in seen} == {"/mnt/tmp0", "/mnt/tmp1"}
    assert all(found == [False, True] for _, found in seen)


def the_same_200_worlds_come_although_a_worker_is_killed():
    Path("assets/catalogue").mkdir(parents=True)
    totem = {
        "depth": 0.4,
        "width": 0.4,
        "height": 1.2,
        "mass": 30,
        "parts": [{"shape": "box", "size": ["d", "w", "h"], "at": [0, 0, 0]}],
    }
    Path("assets/catalogue/mine.yaml").write_text(yaml.safe_dump({"totem": totem}))
    with subprocess.Popen([sys.executable, "-m", "simgen", *REQUEST, "--out", "far", "--ray", ADDRESS]) as running:
        until(lambda: running.poll() is not None or len(list(Path().glob(".far.unfinished/worlds/*"))) > 60)
        # Every process in this namespace is the test's own.
        busy = until(lambda: subprocess.run(["pgrep", "-f", "^ray::run_task"], capture_output=True).stdout.split(), 30)
        os.kill(int(busy[0]), signal.SIGKILL)
    assert running.returncode == 0
    assert command([*REQUEST, "--out", "near", "--workers", "2"]) == 0
    far, near = simgen.load_pack("far"), simgen.load_pack("near")
    assert len({each.hash for each in far.info}) == 200
    assert far.info == near.info
    assert list(far) == list(near)
    assert far.info[-1].objects["totem"] == 1


def a_base_travels():
    base = simgen.import_maps(ros_map(), "base", sampling=FEW)
    far, near = (simgen.generate("", f"furnished-{bool(ray)}", base=base, count=4, ray=ray) for ray in (ADDRESS, None))
    assert far.info == near.info


def an_evaluation_is_that_of_local_workers():
    pack = simgen.filter_pack("near", "some", range(40))
    simgen.train(pack, "run", steps=64, learner=small_preset())
    Path("limits.py").write_text("AHEAD = 0.95\n")
    policy = "def act(observation):\n    import limits\n    return int(observation['goal'][1] < limits.AHEAD)\n"
    Path("own_policy.py").write_text(policy)
    sys.path.append(str(Path.cwd()))
    far, near = (simgen.evaluate("run", pack, max_steps=60, **pool) for pool in ({"ray": ADDRESS}, {"workers": 2}))
    assert far.as_dict() == near.as_dict()
    assert far.episodes == 120
    far, near = (simgen.evaluate("own_policy:act", pack, max_steps=60, ray=ray) for ray in (ADDRESS, None))
    assert far.as_dict() == near.as_dict()


def an_experiment_is_that_of_one_machine():
    assert command(["experiment", study(), "--out", "far-study", "--ray", ADDRESS]) == 0
    simgen.run_experiment(study(), "near-study")
    assert stored("far-study") == stored("near-study")
    assert len(simgen.load_pack("far-study/runs/ours/2/archive")) == stored("far-study")["<ours>", 2]["worlds"]
    assert simgen.load_run("far-study/runs/random/1").policy()


@pytest.mark.parametrize(
    ("address", "cause"), [("local", "takes auto, or"), ("127.0.0.1:{port}", "No Ray cluster answers")]
)
def test_an_address_that_is_no_cluster_is_refused_at_once(address, cause, capsys):
    pytest.importorskip("ray")
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        assert command([*REQUEST, "--out", "out", "--ray", address.format(port=unheard.getsockname()[1])]) == 2
    assert cause in capsys.readouterr().err
    assert list(Path().iterdir()) == []


def test_a_remote_folder_has_only_what_was_asked_for():
    for name in ("a/keep.json", "a/deep/keep.json", "a/other.bin", "a/.hidden/keep.json"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(json.dumps(name))
    archive = RemoteFile(Path("a"), ("**/*.json",)).zip_bytes()
    shutil.rmtree("a")
    for _ in ("first", "again"):
        unzip_bytes(archive, Path("b"))
    assert {path.as_posix(): json.loads(path.read_text()) for path in Path().rglob("*.*")} == {
        "b/keep.json": "a/keep.json",
        "b/deep/keep.json": "a/deep/keep.json",
    }


def test_a_task_needs_the_module_that_it_names_and_those_that_it_imports():
    Path("policy.py").write_text("import numpy\nfrom network import Net\ndef act(_):\n    import limits\n")
    Path("network.py").write_text("import policy\n")
    Path("limits.py").touch()
    Path("credentials.py").touch()
    modules = [module_of("policy:act"), module_of(RemoteFile)]
    assert needed_files(Path(), modules) == ("limits.py", "network.py", "policy.py")


def test_a_wheel_and_a_checkout_of_the_same_code_have_the_same_digest():
    package = Path(simgen.__file__).parent
    shutil.copytree(package, "site/simgen", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(package.parent / "assets" / "families", "site/simgen/data/assets/families")
    script = "from simgen.core.parallel import node; print(node.__file__, node.code_digest())"
    printed = subprocess.run([sys.executable, "-c", script], cwd="site", capture_output=True, text=True, check=True)
    assert printed.stdout.split() == [str(Path("site/simgen/core/parallel/node.py").absolute()), code_digest()]


def test_a_users_rubric_goes_to_the_nodes_with_the_prompts():
    Path("mine/agents").mkdir(parents=True)
    for name in ("rubric.yaml", "critic.md", "notes.txt"):
        Path("mine/agents", name).write_text(name)
    unzip_bytes(RemoteFile(Path("mine"), cluster._LIBRARY_FILES).zip_bytes(), Path("node"))
    assert {path.name for path in Path("node/agents").iterdir()} == {"rubric.yaml", "critic.md"}
