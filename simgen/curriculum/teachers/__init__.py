"""The teachers. A new one is a file with a subclass of `Teacher`, and a line in `TEACHERS`.

The command line reads this table to print its help, so a teacher is imported only when `lookup.py` is asked for it.
"""

DEFAULT_TEACHER = "frontier"
TEACHERS = {
    "fixed": "simgen.curriculum.teachers.fixed:Fixed",
    "random": "simgen.curriculum.teachers.base:Teacher",
    "ladder": "simgen.curriculum.teachers.ladder:Ladder",
    "plr": "simgen.curriculum.teachers.plr:Plr",
    "accel": "simgen.curriculum.teachers.accel:Accel",
    "sfl": "simgen.curriculum.teachers.sfl:Sfl",
    "frontier": "simgen.curriculum.teachers.frontier:Frontier",
}
