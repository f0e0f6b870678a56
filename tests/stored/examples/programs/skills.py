import simgen

library = simgen.load_skills("my-skills")
skill = simgen.add_skill("slalom.md", library)
print(skill.signatures, library.search("a slalom"), library.scores()["slalom"].shown)
world = simgen.Family("ground(12, 6)\nslalom((2, 3), 4)", skills=library.code()).build()
