"""The world holds the rooms and objects that its request counted. It runs only if those counts are known."""

from simgen.verify.subject import Outcome, Subject
from simgen.world.findings import Finding
from simgen.world.origin import ProgramOrigin


def check_request(subject: Subject) -> Outcome:
    world = subject.world
    if not isinstance(world.origin, ProgramOrigin) or (expected := world.origin.expectation) is None:
        return Outcome(complete=False)
    rooms = [(room.kind, room.id, room.line) for room in world.rooms]
    objects = [(item.category, item.id, item.line) for item in world.objects]
    findings = []
    for wanted, present in ((expected.rooms, rooms), (expected.objects, objects)):
        for kind, count in wanted.items():
            found = [(name, line) for known, name, line in present if known == kind]
            if len(found) != count:
                change = f"{'Add' if len(found) < count else 'Remove'} {abs(count - len(found))}."
                message = f"The request asks for {count} of {kind}, and the world has {len(found)}. {change}"
                findings.append(
                    Finding("request", message, tuple(name for name, _ in found), found[-1][1] if found else None)
                )
    return Outcome(findings, complete=bool(expected.rooms or expected.objects))
