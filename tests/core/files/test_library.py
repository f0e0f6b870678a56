import pytest

import simgen


@pytest.mark.parametrize("name", ["./jackal.yaml", "./jackal"])
def test_a_missing_file_is_not_taken_for_the_built_in_one_of_its_name(name):
    with pytest.raises(simgen.InputError, match="There is no file"):
        simgen.load_robot(name)
