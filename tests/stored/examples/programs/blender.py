import simgen
from simgen.formats.blender import convert_to_glb
from simgen.formats.blender_world import render_cycles, save_blend

world = simgen.load_family("flat").build(seed=0)
render_cycles(world, "flat.png", view="top", size=(160, 120), samples=4)
save_blend(world, "flat.blend")
convert_to_glb("flat.blend", "flat.glb")
