from dataclasses import replace

import gymnasium

import simgen

env = gymnasium.make("simgen/PointNav-v0", robot="turtlebot", actions="continuous")

jackal = simgen.load_robot("jackal")
late = replace(jackal, drive=replace(jackal.drive, latency=0.15), noise=simgen.Noise(lidar=0.02, odometry=0.05))
envs = gymnasium.make_vec("simgen/PointNav-v0", num_envs=64, robot=late, actions="continuous")
