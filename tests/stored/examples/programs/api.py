import simgen

family = simgen.write_family("a park with five trees and two benches")
print(family.program, family.parameters)
world = family.build(seed=3, parameters={"size": 36})
pack = simgen.write_pack([world], "packs/park")
print(simgen.check(pack).checks, simgen.evaluate("greedy", pack))
