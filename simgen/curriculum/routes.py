"""Measures of an episode's shortest route, from which its difficulty can be told before it is played."""

import math

import numpy as np

from simgen.kernel import Floats
from simgen.nav.chart import NavData, ShortestPaths
from simgen.nav.metrics import max_retreat
from simgen.world.episodes import Episode

MEASURES = ("length", "detour", "retreat", "turning", "heading")
"""The route's metres; those less the straight line's; its `retreat`; the radians through which it turns; and those
between the start's heading and its first leg."""


def route_measures(nav_data: NavData, episode: Episode) -> Floats:
    corners = ShortestPaths(nav_data, episode.goal).path(*episode.start[:2])
    legs = np.diff(corners, axis=0)
    lengths = np.hypot(*legs.T)
    bearings = np.arctan2(legs[lengths > 1e-5, 1], legs[lengths > 1e-5, 0])
    turns = np.abs((np.diff(bearings, prepend=math.radians(episode.start[2])) + math.pi) % math.tau - math.pi)
    detour = max(0.0, lengths.sum() - math.dist(corners[0], corners[-1]))
    return np.array([lengths.sum(), detour, max_retreat(corners), turns[1:].sum(), turns[:1].sum()])
