"""One step in a physics solver: the force with which the wheels follow an arc, tick by tick.

- A discrete move goes from rest to rest at up to 0.5 m/s, within the robot's `force`. It takes up to twice as long
  under a load. A turn on the spot lasts 0.25 s, and nothing resists it.
- A continuous step lasts the drive's `period`. The drive's acceleration limits have shaped its arc already, so in the
  open the path is that of the fast engine. From a contact to the end of the next step, the wheels have only `force`.
- With `sliding=False` the wheels hold their line. They lock at anything fixed, or when a loose object forces them 5 mm
  aside. With `sliding=True` the robot slides along obstacles that it cannot push.
"""

import math
from typing import NamedTuple

import numpy as np

from simgen.core.kernel import Floats
from simgen.sim.engines.geometry import leads_into_edge, offset_from_nearest
from simgen.sim.engines.solver import LocalScene, PhysicsSolver, RobotState
from simgen.sim.robot import Robot

PATH_SPACING = 0.03
"""The greatest distance between consecutive points of a path, in metres."""

# Discrete moves.
_MOVE_SPEED = 0.5  # the top speed, in m/s
_PLANNED_FORCE = 0.7  # the fraction of the robot's force that the speed profile uses
_MAX_SLOWDOWN = 2.0  # the factor by which a load may prolong a move
_TURN_SECONDS = 0.25  # the duration of a turn on the spot

# In metres.
_MAX_TICK_DISTANCE = 0.005  # the travel in one tick, near obstacles
_TOUCH = 5e-4  # the gap that counts as touching
_MAX_PENETRATION = 5e-4  # the overlap with a static edge at the end of a step
_MAX_SKID = 0.005  # how far a robot that must not slide is forced off its line before it stops

# A body slower than `_STILL_SPEED` m/s is still. A robot that stays still after a contact has stalled.
_STILL_SPEED = 0.002
_STALL_SECONDS = 0.1
# The fraction of a tick's shortfall in force that is added to all later ticks of a push.
_INTEGRAL_GAIN = 0.3

_MIN_TICKS = 8
_MAX_DEGREES_PER_TICK = 3.0
_MAX_RECOIL_TICKS = 50
_TICKS_PER_SNAPSHOT = 10


class ArcCommand(NamedTuple):
    """An arc for the wheels to follow.

    Attributes:
        start: The robot's position and velocity.
        yaw: Its heading, in degrees.
        length: The arc's signed length, in metres.
        turn: The arc's turn, in degrees.
        period: The arc's seconds, or None for a discrete move from rest to rest.
        sliding: Whether the robot may slide along obstacles.
        was_touching: The last step's `ArcResult.touched`.
        load: The last step's `ArcResult.load`.
    """

    start: RobotState
    yaw: float
    length: float
    turn: float
    period: float | None
    sliding: bool
    was_touching: bool
    load: float

    def direction(self, fraction: float) -> tuple[float, float]:
        """Return the unit vector of travel, some fraction of the way along."""
        angle = math.radians(self.yaw + self.turn * fraction + (180.0 if self.length < 0 else 0.0))
        return math.cos(angle), math.sin(angle)

    def path(self) -> Floats:
        """Return points at most `PATH_SPACING` apart along the arc."""
        count = math.ceil(abs(self.length) / PATH_SPACING)
        piece = abs(self.length) / max(count, 1)
        x, y = self.start[:2]
        points = [(x, y)]
        for index in range(count):
            dx, dy = self.direction((index + 0.5) / count)
            x, y = x + dx * piece, y + dy * piece
            points.append((x, y))
        return np.array(points)


class ArcResult(NamedTuple):
    """The result of following an arc.

    Attributes:
        end: The robot's position and velocity.
        covered: The length of its path, in metres.
        touched: Whether it touched anything.
        blocked: Whether its wheels were locked.
        load: The controller's integral term: the force that the current push takes, in newtons.
        path: Points along where the robot went.
        snapshots: The loose objects' body states from time to time, and at the end.
    """

    end: RobotState
    covered: float
    touched: bool
    blocked: bool
    load: float
    path: Floats
    snapshots: list[Floats]


def follow_arc(solver: PhysicsSolver, scene: LocalScene, command: ArcCommand) -> ArcResult:
    """Load a scene into a solver, and simulate one step in it."""
    return _ArcController(solver, scene, command).run()


def _duration_and_speed(robot: Robot, command: ArcCommand) -> tuple[float, float]:
    """Return the seconds that a command takes in the open, and its top speed."""
    length = abs(command.length)
    if command.period is not None:
        return command.period, max(length / command.period, math.hypot(*command.start[2:]))
    if length == 0:
        return _TURN_SECONDS, 0.0
    acceleration = _PLANNED_FORCE * robot.force / robot.mass
    speed = min(_MOVE_SPEED, math.sqrt(acceleration * length))
    return length / speed + speed / acceleration, speed


class _ArcController:
    """The velocity controller of one step."""

    def __init__(self, solver: PhysicsSolver, scene: LocalScene, command: ArcCommand) -> None:
        self.solver = solver
        self.robot = solver.robot
        self.scene = scene
        self.command = command
        seconds, speed = _duration_and_speed(self.robot, command)
        self.planned_ticks = self._count_ticks(seconds, speed)
        self.timestep = seconds / self.planned_ticks

        self.ticks = 0
        self.x, self.y, self.vx, self.vy = command.start
        self.load = command.load
        self.covered = 0.0
        # How far the robot has been forced off its line, to the left.
        self.skid = 0.0
        # Whether there was a contact in the last tick, and in any so far.
        self.touching = False
        self.touched = False
        self.blocked = False
        self.path = [(self.x, self.y)]
        self.snapshots: list[Floats] = []

    def run(self) -> ArcResult:
        command = self.command
        self.solver.load(self.scene, command.start, self.timestep)
        must_hold_line = command.length != 0 and not command.sliding
        if must_hold_line and self._against_static_edge(*command.direction(0.5 / self.planned_ticks)):
            self._lock_wheels()
        elif command.period is None:
            self._drive_discrete_move()
        else:
            self._drive_continuous_step(abs(command.length) / command.period)
        self._come_to_rest()
        return ArcResult(
            end=(self.x, self.y, self.vx, self.vy),
            covered=self.covered,
            touched=self.touched,
            blocked=self.blocked,
            load=self.load,
            path=np.array([*self.path, (self.x, self.y)]),
            snapshots=[*self.snapshots, self.solver.body_states()],
        )

    def _count_ticks(self, seconds: float, speed: float) -> int:
        """Return how many ticks the step needs, which is more near obstacles and more again near loose objects."""
        robot = self.robot
        ticks: float = _MIN_TICKS
        if self.command.length:
            ticks = max(ticks, abs(self.command.turn) / _MAX_DEGREES_PER_TICK)
        if len(self.scene.static_edges) or self.scene.loose:
            ticks = max(ticks, seconds * speed / min(_MAX_TICK_DISTANCE, robot.body.radius / 8))
        if self.scene.loose:
            max_timestep = min(self.solver.max_timestep, math.sqrt(_MAX_TICK_DISTANCE * robot.mass / robot.force))
            ticks = max(ticks, seconds / max_timestep)
        return math.ceil(ticks - 1e-9)

    def _drive_continuous_step(self, speed: float) -> None:
        while self.ticks < self.planned_ticks and not self.blocked:
            self._track_velocity(speed, *self.command.direction((self.ticks + 0.5) / self.planned_ticks))

    def _drive_discrete_move(self) -> None:
        """Follow a trapezoidal speed profile until the move is spent, or the robot is blocked or has stalled."""
        command = self.command
        timestep = self.timestep
        length = abs(command.length)
        speed_gain = _PLANNED_FORCE * self.robot.force / self.robot.mass * timestep
        remaining = length
        speed = stalled_seconds = 0.0
        while remaining > (_TOUCH if self.touched else 1e-9) and self.ticks < _MAX_SLOWDOWN * self.planned_ticks:
            # The fastest speed from which it can still stop within the remaining distance.
            stoppable = math.sqrt(speed_gain**2 / 4 + 2 * speed_gain * remaining / timestep) - speed_gain / 2
            speed = min(_MOVE_SPEED, speed + speed_gain, max(stoppable, speed_gain), remaining / timestep)
            dx, dy = command.direction(1 - (remaining - speed * timestep / 2) / length)
            self._track_velocity(speed, dx, dy)
            # While sliding along a wall, the move is used up at the wheels' speed, and not the body's.
            slipping = self.touching and command.sliding and self._against_static_edge(dx, dy)
            remaining -= timestep * (speed if slipping else self.vx * dx + self.vy * dy)
            stalled_seconds = stalled_seconds + timestep if self.touched and self._is_still() else 0.0
            if self.blocked or stalled_seconds > _STALL_SECONDS:
                break

    def _come_to_rest(self) -> None:
        is_discrete = self.command.period is None
        has_length = self.command.length != 0
        # Loose objects get the rest of the step's time. After a discrete move, stop early once they are at rest.
        while self.scene.loose and self.ticks < self.planned_ticks:
            if is_discrete and has_length and self._objects_are_calm():
                break
            self._brake()
        if is_discrete and self.touched:
            for _ in range(self.planned_ticks):
                if self._is_still():
                    break
                self._brake()
        # Let an impact finish, so that the step does not end with the robot inside an edge.
        if len(self.scene.static_edges):
            for _ in range(_MAX_RECOIL_TICKS):
                _, _, gap = offset_from_nearest(self.scene.static_edges, self.x, self.y)
                if gap > self.robot.body.radius - _MAX_PENETRATION:
                    break
                self.touched = True
                self._tick(0.0, 0.0)
        if is_discrete or self.blocked or (not has_length and self._is_still()):
            self.vx = self.vy = self.load = 0.0

    def _brake(self) -> None:
        self._track_velocity(0.0, 1.0, 0.0)

    def _track_velocity(self, speed: float, dx: float, dy: float) -> None:
        """Simulate one tick, with the force that would bring the robot to a speed along the unit vector (dx, dy)."""
        command = self.command
        force_per_speed = self.robot.mass / self.timestep
        holds_line = speed > 0 and not command.sliding

        ahead = force_per_speed * (speed - self.vx * dx - self.vy * dy)
        may_push = speed > 0 and (self.touching or self.load) and self.scene.loose
        if may_push and not self._against_static_edge(dx, dy):
            # Without this integral term, a light robot would never use all of its force at a low speed.
            self.load = min(max(self.load + _INTEGRAL_GAIN * ahead, 0.0), self.robot.force)
        else:
            self.load = 0.0
        ahead += self.load
        correction = self.skid / (4 * self.timestep) if holds_line else 0.0
        across = force_per_speed * (self.vx * dy - self.vy * dx - correction)
        if self.touched or command.was_touching or command.period is None:
            ahead, across = self._limit_force(ahead, across, holds_line)

        self._tick(ahead * dx - across * dy, ahead * dy + across * dx)
        if holds_line:
            self.skid += self.timestep * (self.vy * dx - self.vx * dy)
            if self.touching and (abs(self.skid) > _MAX_SKID or self._against_static_edge(dx, dy)):
                self._lock_wheels()

    def _limit_force(self, ahead: float, across: float, holds_line: bool) -> tuple[float, float]:
        """Clamp a force to the robot's limit. If it `holds_line`, the lateral component has priority."""
        limit = self.robot.force
        if holds_line:
            across = min(max(across, -limit), limit)
            left_over = math.sqrt(limit**2 - across**2)
            return min(max(ahead, -left_over), left_over), across
        wanted = math.hypot(ahead, across)
        if wanted > limit:
            return ahead * limit / wanted, across * limit / wanted
        return ahead, across

    def _tick(self, force_x: float, force_y: float) -> None:
        x, y, vx, vy = self.solver.tick(force_x, force_y)
        # Any change of velocity that the wheels did not make came from a contact.
        speed_per_force = self.timestep / self.robot.mass
        impact = math.hypot(vx - self.vx - force_x * speed_per_force, vy - self.vy - force_y * speed_per_force)
        self.touching = impact > 1e-6
        self.touched |= self.touching
        self.x, self.y = x, y
        self.vx, self.vy = vx, vy
        self.covered += self.timestep * math.hypot(vx, vy)
        self.ticks += 1
        if math.dist(self.path[-1], (x, y)) > PATH_SPACING / 2:
            self.path.append((x, y))
        if self.scene.loose and self.ticks % _TICKS_PER_SNAPSHOT == 0:
            self.snapshots.append(self.solver.body_states())

    def _lock_wheels(self) -> None:
        self.touched = self.blocked = True
        self.solver.halt()
        self.vx = self.vy = 0.0

    def _is_still(self) -> bool:
        return math.hypot(self.vx, self.vy) < _STILL_SPEED

    def _objects_are_calm(self) -> bool:
        if self.ticks % _TICKS_PER_SNAPSHOT or not self.snapshots:
            return False
        return bool(np.abs(self.snapshots[-1][:, 7:]).max() < _STILL_SPEED)

    def _against_static_edge(self, dx: float, dy: float) -> bool:
        return leads_into_edge(self.scene.static_edges, self.x, self.y, self.robot.body.radius + _TOUCH, dx, dy)
