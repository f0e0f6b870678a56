"""The sensors. Each fills one key of the observation, and is one file and one line in `registry.SENSORS`."""
