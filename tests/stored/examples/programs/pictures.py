import simgen

world = simgen.load_family("flat").build(seed=3)
simgen.render_preview(world, 1280, 960).save("flat.png")
for number, pose in enumerate(simgen.viewpoints(world, 2)):
    simgen.render_eye_level(world, pose=pose).save(f"room-{number}.png")
