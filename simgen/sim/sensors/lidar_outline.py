from simgen.sim.sensors.lidar import boundary_lines as boundary_lines
from simgen.sim.sensors.lidar import static_outline as static_outline
