"""The foundation of every other package: errors, seeds, statistics, Numba settings, files and worker pools."""
