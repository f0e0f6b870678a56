"""Damage that leaves a file readable is still found, and named."""

import json
import re
from pathlib import Path

import pytest

import simgen
from simgen.apps.cli.main import run as command
from tests.curriculum.yards import yards


def change_a_digit(path, after):
    text = Path(path).read_text()
    at = re.compile(r"[1-8]").search(text, text.index(after) + len(after)).start()
    Path(path).write_text(f"{text[:at]}{int(text[at]) + 1}{text[at + 1 :]}")


def test_verify_names_every_damaged_world_and_picture(varied, capsys):
    simgen.write_pack(varied[2:], "pack")
    for world in ("0000", "0002"):
        change_a_digit(f"pack/worlds/{world}/world.json", '"goal"')
    picture = bytearray(Path("pack/worlds/0001/preview.png").read_bytes())
    picture[len(picture) // 2] ^= 1
    Path("pack/worlds/0001/preview.png").write_bytes(picture)
    assert command(["verify", "pack"]) == 2
    said = capsys.readouterr().err
    assert re.findall(r"(\d+)/world.json does not match its checksum", said) == ["0000", "0002"]
    assert re.findall(r"(\d+)/preview.png is damaged", said) == ["0001"]


def test_another_layout_is_no_damage_and_a_checksum_can_be_given_up(varied):
    simgen.write_pack(varied[2:3], "pack")
    data = json.loads((path := Path("pack/worlds/0000/world.json")).read_text())
    path.write_text(json.dumps(data, indent=4, sort_keys=True), "utf-8-sig", newline="\r\n")
    assert simgen.load_pack("pack")[0] == varied[2]
    data["episodes"][0]["start"][2] = 0.0
    path.write_text(json.dumps({key: value for key, value in data.items() if key != "checksum"}))
    assert simgen.load_pack("pack")[0].episodes[0].start[2] == 0


@pytest.mark.parametrize(
    ("file", "after"), [("run.json", "learning_rate"), ("rounds.jsonl", '"reward"'), ("programs.json", "size")]
)
def test_a_runs_records_are_covered(file, after):
    simgen.coevolve(yards(), "run", steps=256)
    change_a_digit(Path("run", file), after)
    with pytest.raises(simgen.InputError, match=f"{file} does not match its checksum"):
        simgen.coevolve(yards(), "run", steps=320, resume=True)


def test_one_bit_of_a_policy_is_found():
    run = simgen.coevolve(yards(), "run", steps=64)
    weights = bytearray((path := run.path / "policy.safetensors").read_bytes())
    weights[-999] ^= 1
    path.write_bytes(weights)
    with pytest.raises(simgen.InputError, match=r"policy\.safetensors does not match its checksum"):
        run.policy()
