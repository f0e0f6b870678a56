import simgen

run = simgen.load_run("runs/first")
scores = simgen.evaluate(run, "packs/unseen")
print(run.steps, scores.success, scores.interval("success"))
