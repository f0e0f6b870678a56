"""One step in a solver: the force with which the wheels follow an arc, tick by tick."""

import math
from typing import NamedTuple

import numpy as np

from simgen.core.kernel import Floats
from simgen.sim.engines.geometry import nearest, opposes
from simgen.sim.engines.solver import LocalScene, PhysicsSolver, Puck
from simgen.sim.robot import Robot

# A discrete move: its top speed in m/s, the share of the force that it plans to use,
# how many times longer a load may make it, and the seconds of a turn on the spot.
_CRUISE, _EFFORT, _PATIENCE, _TURN_SECONDS = 0.5, 0.7, 2.0, 0.25
# In metres: the most that a tick covers near anything, the gap that counts as touching, how deep a step may end,
# and how far a robot that must not slide is forced off its line before it stops.
_STRIDE, _TOUCH, _SUNK, _SKID = 0.005, 5e-4, 5e-4, 0.005
# A body slower than so many m/s is still, and after so many seconds of that against something it has stalled.
_STILL, _STALL = 0.002, 0.1
# The share of a tick's shortfall in force that is added to all later ticks of a push.
_LEARNING = 0.3
_FEWEST_TICKS, _DEGREES_A_TICK, _RECOIL_TICKS = 8, 3.0, 50
# Metres between the points of a path, and ticks between two looks at the loose objects.
SPACING, _LOOK_EVERY = 0.03, 10


class ArcCommand(NamedTuple):
    """An arc of `length` metres and `turn` degrees. `period` is its seconds, or None for a move from rest to rest.

    `touched` and `load` are the last step's `ArcResult`.
    """

    puck: Puck
    yaw: float
    length: float
    turn: float
    period: float | None
    sliding: bool
    touched: bool
    load: float

    def course(self, share: float) -> tuple[float, float]:
        """The direction of travel, some share of the way along."""
        angle = math.radians(self.yaw + self.turn * share + (180.0 if self.length < 0 else 0.0))
        return math.cos(angle), math.sin(angle)

    def path(self) -> Floats:
        """Points at most `SPACING` apart along the arc."""
        count = math.ceil(abs(self.length) / SPACING)
        points, piece = [self.puck[:2]], abs(self.length) / max(count, 1)
        for index in range(count):
            dx, dy = self.course((index + 0.5) / count)
            points.append((points[-1][0] + dx * piece, points[-1][1] + dy * piece))
        return np.array(points)


class ArcResult(NamedTuple):
    """`path` is where the robot went, and `looks` has the loose objects' states from time to time, and at the end.

    `load` is the force that the wheels have come to need for what they push.
    """

    puck: Puck
    covered: float
    touched: bool
    blocked: bool
    load: float
    path: Floats
    looks: list[Floats]


def drive(solver: PhysicsSolver, scene: LocalScene, order: ArcCommand) -> ArcResult:
    run = _Run(solver, scene, order)
    if not run.blocked:
        run.travel()
    run.come_to_rest()
    path = np.array([*run.path, run.puck[:2]])
    return ArcResult(run.puck, run.covered, run.touched, run.blocked, run.load, path, [*run.looks, solver.states()])


def _timing(robot: Robot, order: ArcCommand) -> tuple[float, float]:
    """The seconds that an order takes in the open, and the top speed."""
    length = abs(order.length)
    if order.period is not None:
        return order.period, max(length / order.period, math.hypot(*order.puck[2:]))
    if length == 0:
        return _TURN_SECONDS, 0.0
    acceleration = _EFFORT * robot.force / robot.mass
    speed = min(_CRUISE, math.sqrt(acceleration * length))
    return length / speed + speed / acceleration, speed


class _Run:
    """The robot's own acceleration limits have shaped a continuous arc already, so in the open the wheels follow it.

    Against anything, and all through a discrete move, they have the robot's `force` and no more.
    """

    def __init__(self, solver: PhysicsSolver, scene: LocalScene, order: ArcCommand) -> None:
        self.solver, self.scene, self.order, self.robot = solver, scene, order, solver.robot
        seconds, speed = _timing(self.robot, order)
        ticks = max(_FEWEST_TICKS, abs(order.turn) / _DEGREES_A_TICK if order.length else 0)
        if len(scene.fence) or scene.loose:
            ticks = max(ticks, seconds * speed / min(_STRIDE, self.robot.body.radius / 8))
        if scene.loose:
            longest = min(solver.longest_tick, math.sqrt(_STRIDE * self.robot.mass / self.robot.force))
            ticks = max(ticks, seconds / longest)
        self.ticks, self.ticked = math.ceil(ticks - 1e-9), 0
        self.tick = seconds / self.ticks
        self.puck, self.load, self.covered = order.puck, order.load, 0.0
        # How far the robot has been forced off its line.
        self.aside = 0.0
        self.path, self.looks = [order.puck[:2]], list[Floats]()
        self.touched = self.touching = self.blocked = False
        solver.load(scene, order.puck, self.tick)
        if order.length and not order.sliding and self._against_fence(*order.course(0.5 / self.ticks)):
            self._block()

    def travel(self) -> None:
        order, length = self.order, abs(self.order.length)
        if order.period is not None:
            while self.ticked < self.ticks and not self.blocked:
                self._push(length / order.period, *order.course((self.ticked + 0.5) / self.ticks))
            return
        gain = _EFFORT * self.robot.force / self.robot.mass * self.tick
        left, speed, stalled = length, 0.0, 0.0
        while left > (_TOUCH if self.touched else 1e-9) and self.ticked < _PATIENCE * self.ticks:
            stoppable = math.sqrt(gain**2 / 4 + 2 * gain * left / self.tick) - gain / 2
            speed = min(_CRUISE, speed + gain, max(stoppable, gain), left / self.tick)
            dx, dy = order.course(1 - (left - speed * self.tick / 2) / length)
            self._push(speed, dx, dy)
            _, _, vx, vy = self.puck
            # Wheels that slide along a wall spend their move at the rate at which they turn.
            slipping = self.touching and order.sliding and self._against_fence(dx, dy)
            left -= self.tick * (speed if slipping else vx * dx + vy * dy)
            stalled = stalled + self.tick if self.touched and math.hypot(vx, vy) < _STILL else 0.0
            if self.blocked or stalled > _STALL:
                break

    def come_to_rest(self) -> None:
        """Loose objects get the rest of the step's time, and an impact that is under way gets to finish."""
        whole = self.order.period is None
        while self.scene.loose and self.ticked < self.ticks and not (whole and self.order.length and self._calm()):
            self._push(0.0, 1.0, 0.0)
        for _ in range(self.ticks if self.touched and whole else 0):
            if math.hypot(*self.puck[2:]) < _STILL:
                break
            self._push(0.0, 1.0, 0.0)
        for _ in range(_RECOIL_TICKS if len(self.scene.fence) else 0):
            if nearest(self.scene.fence, *self.puck[:2])[2] > self.robot.body.radius - _SUNK:
                break
            self.touched = True
            self._apply(0.0, 0.0)
        if whole or self.blocked or (self.order.length == 0 and math.hypot(*self.puck[2:]) < _STILL):
            self.puck, self.load = (*self.puck[:2], 0.0, 0.0), 0.0

    def _calm(self) -> bool:
        return self.ticked % _LOOK_EVERY == 0 and bool(self.looks) and np.abs(self.looks[-1][:, 7:]).max() < _STILL

    def _push(self, speed: float, dx: float, dy: float) -> None:
        """One tick, with the force that would bring the robot to a speed along (dx, dy)."""
        order, (_, _, vx, vy), rate = self.order, self.puck, self.robot.mass / self.tick
        steering = speed > 0 and not order.sliding
        ahead = rate * (speed - vx * dx - vy * dy)
        pushing = speed > 0 and (self.touching or self.load) and self.scene.loose and not self._against_fence(dx, dy)
        # Without this, a light robot would never use all of its force at a low speed.
        self.load = min(max(self.load + _LEARNING * ahead, 0.0), self.robot.force) if pushing else 0.0
        ahead += self.load
        across = rate * (vx * dy - vy * dx - (self.aside / (4 * self.tick) if steering else 0.0))
        if self.touched or order.touched or order.period is None:
            most = self.robot.force
            if steering:
                # Holding the line comes first.
                across = min(max(across, -most), most)
                most = math.sqrt(most**2 - across**2)
                ahead = min(max(ahead, -most), most)
            elif (wanted := math.hypot(ahead, across)) > most:
                ahead, across = ahead * most / wanted, across * most / wanted
        self._apply(ahead * dx - across * dy, ahead * dy + across * dx)
        if steering:
            self.aside += self.tick * (self.puck[3] * dx - self.puck[2] * dy)
            if self.touching and (abs(self.aside) > _SKID or self._against_fence(dx, dy)):
                self._block()

    def _apply(self, force_x: float, force_y: float) -> None:
        _, _, was_vx, was_vy = self.puck
        x, y, vx, vy = self.puck = self.solver.tick(force_x, force_y)
        # Any change of velocity that the wheels did not make came from a contact.
        share = self.tick / self.robot.mass
        self.touching = math.hypot(vx - was_vx - force_x * share, vy - was_vy - force_y * share) > 1e-6
        self.touched |= self.touching
        self.covered += self.tick * math.hypot(vx, vy)
        self.ticked += 1
        if math.dist(self.path[-1], (x, y)) > SPACING / 2:
            self.path.append((x, y))
        if self.scene.loose and self.ticked % _LOOK_EVERY == 0:
            self.looks.append(self.solver.states())

    def _against_fence(self, dx: float, dy: float) -> bool:
        return opposes(self.scene.fence, self.puck[0], self.puck[1], self.robot.body.radius + _TOUCH, dx, dy)

    def _block(self) -> None:
        self.touched = self.blocked = True
        self.solver.halt()
        self.puck = *self.puck[:2], 0.0, 0.0
