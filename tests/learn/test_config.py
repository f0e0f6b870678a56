"""A job's config is the one source of its function's keywords and its command's flags."""

import inspect
from dataclasses import fields
from pathlib import Path

import numpy as np
import pytest
import typer

import simgen
from simgen.apps.cli.main import app
from simgen.learn.config import CoevolveConfig, EvalConfig, ExperimentConfig, TrainConfig


@pytest.mark.parametrize(
    ("config", "function", "command"),
    [
        (TrainConfig, "train", "train"),
        (EvalConfig, "evaluate", "eval"),
        (CoevolveConfig, "coevolve", "coevolve"),
        (ExperimentConfig, "run_experiment", "experiment"),
    ],
)
def test_each_field_is_a_keyword_with_the_same_default_and_a_flag(config, function, command):
    keywords = inspect.signature(getattr(simgen, function)).parameters
    flags = {parameter.name for parameter in typer.main.get_command(app).commands[command].params}
    for field in fields(config):
        if field.name == "env_options":
            assert keywords[field.name].kind == inspect.Parameter.VAR_KEYWORD
        else:
            assert keywords[field.name].default == field.default
            assert field.name in flags


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"steps": 0}, "steps must be greater than or equal to 1, not 0"),
        ({"steps": 1e6}, "steps must be a valid integer, not 1000000.0"),
        ({"seed": True}, "seed must be a valid integer, not True"),
        ({"minutes": float("inf")}, "minutes must be a finite number"),
        ({"learner": 3}, "learner must be a valid string"),
    ],
)
def test_a_bad_value_is_named(values, message):
    with pytest.raises(simgen.InputError, match=message):
        TrainConfig(**values)


def test_numpy_numbers_become_plain_ones_and_a_path_stays_a_path():
    config = TrainConfig(steps=np.int64(5), minutes=2, learner=Path("lidar"))
    assert type(config.steps) is int
    assert type(config.minutes) is float
    assert config.learner == Path("lidar")
    assert TrainConfig(learner="lidar").learner == "lidar"
