import simgen


class Detours(simgen.Teacher):
    """Longer detours become likelier as the run goes on."""

    class Settings(simgen.Teacher.Settings):
        power: float = 2.0

    def weights(self):
        detours = self.archive.measures[:, 1]
        return (1 + detours) ** (self.settings.power * self.course.spent)
