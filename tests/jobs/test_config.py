"""The API's signatures, the configs and the command line's flags name the same options, with the same defaults."""

import inspect
from dataclasses import fields

import pytest
import typer

import simgen
from simgen.apps.cli.main import app
from simgen.coder.config import CODER_KEYWORDS, CoderConfig
from simgen.jobs.config import JobConfig

# The flags of the keywords that have no flag of their own name. Two switches are only for the ablation's arms.
OTHER_FLAGS = {
    "learn": ["--no-learn"],
    "budget": ["--max-tokens", "--max-minutes", "--max-rounds", "--request-tokens", "--reply-tokens"],
    "body": ["--robot"],
    "sampling": ["--episodes"],
    "worlds": ["--world"],
    "tool_checks": [],
    "suggestions": [],
    "progress": [],
}


def keywords(function):
    parameters = inspect.signature(function).parameters.values()
    assert all(each.kind != each.VAR_KEYWORD for each in parameters)
    return {each.name: each.default for each in parameters if each.kind == each.KEYWORD_ONLY}


@pytest.mark.parametrize("name", ["generate", "generate_many", "write_family", "edit"])
def test_a_function_shows_every_keyword_of_the_coder_and_its_defaults_give_the_default_config(name):
    defaults = keywords(getattr(simgen, name))
    config = CoderConfig.from_options(**{keyword: defaults[keyword] for keyword in CODER_KEYWORDS})
    assert config == CoderConfig()
    assert defaults["skills"] is True


def test_generate_many_shows_every_field_of_the_job_config_with_its_default():
    defaults = keywords(simgen.generate_many)
    for field in fields(JobConfig):
        if field.name not in ("out", "coder"):
            assert defaults[field.name] == field.default, field.name
    assert set(keywords(simgen.generate)) == set(defaults) - {"concurrency"} | {"image"}


@pytest.mark.parametrize(
    ("name", "command"), [("generate", "generate"), ("generate_many", "generate"), ("edit", "edit")]
)
def test_each_keyword_has_a_flag_with_the_same_default(name, command):
    parameters = typer.main.get_command(app).commands[command].params
    flags = {flag: parameter.default for parameter in parameters for flag in parameter.opts}
    for keyword, default in keywords(getattr(simgen, name)).items():
        if keyword in OTHER_FLAGS:
            assert set(OTHER_FLAGS[keyword]) <= set(flags), keyword
        elif keyword in ("workers", "skills"):
            # The command line uses every core and the user's own skills when these are left out.
            assert flags[f"--{keyword}"] is None
        else:
            assert flags[f"--{keyword}"] == default, keyword
