"""The list of rules, and when each was last of use."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from simgen.core.files.checksums import with_checksum
from simgen.core.files.readers import read_json, to_data, validate


@dataclass
class Rulebook:
    """`rules` has, for each rule's text, the count of `episodes` at which it was added or last used."""

    rules: dict[str, int] = field(default_factory=dict)
    episodes: int = 0

    @classmethod
    def read(cls, file: Path) -> "Rulebook":
        return validate(read_json(file), cls, file)

    def dump(self) -> bytes:
        return json.dumps(with_checksum(to_data(self)), indent=1).encode()

    @property
    def listing(self) -> str:
        return "\n".join(f"{number}. {text}" for number, text in enumerate(self.rules, 1)) or "None yet."

    def use(self, numbers: Iterable[int]) -> None:
        """`numbers` are those of the `listing`."""
        texts = dict(enumerate(self.rules, 1))
        self.rules.update({texts[number]: self.episodes for number in numbers if number in texts})

    def add(self, texts: Iterable[str], most: int) -> None:
        """A rule that is known already only counts as used. Beyond `most`, those unused for longest go."""
        for text in texts:
            known = {rule.casefold(): rule for rule in self.rules}
            self.rules[known.get(text.casefold(), text)] = self.episodes
        while len(self.rules) > most:
            del self.rules[min(self.rules, key=self.rules.__getitem__)]

    def end_episode(self, patience: int) -> None:
        self.episodes += 1
        self.rules = {text: used for text, used in self.rules.items() if self.episodes - used < patience}
