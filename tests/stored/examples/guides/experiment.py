import simgen

study = simgen.load_experiment("studies/mazes")
print(study.success("frontier"), study.difference("frontier", "random"))
