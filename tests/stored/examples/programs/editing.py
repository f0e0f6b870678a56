import simgen

simgen.build("obstacle_field", "packs/field", seed=1)
result = simgen.edit("packs/field", "remove the barriers and add 3 crates", "packs/changed")
difference = result.differences["0000"]
print(result.ok, difference, [item.id for item in difference.added], result.warnings)
