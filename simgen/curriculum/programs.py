"""The program of each of a curriculum's sources: a family, or what the coder wrote for a request."""

import threading
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from simgen.coder.brief import SceneRequest
from simgen.coder.config import CoderConfig
from simgen.coder.loop import RepairLoop
from simgen.curriculum.knobs import ParamRange, parameter_ranges
from simgen.curriculum.spec import Curriculum
from simgen.errors import InputError
from simgen.files.checksums import with_checksum
from simgen.files.reading import read_json, to_data, validate
from simgen.files.writing import write_json
from simgen.generation.bases import BaseMaps
from simgen.generation.family import Family, base_family, load_family
from simgen.llm.account import BudgetTracker
from simgen.seeds import derive_seed

FILE = "programs.json"


class SourcePrograms:
    """A request is put to the coder when its program is first needed. A run keeps them all, to be resumed with."""

    def __init__(
        self, spec: Curriculum, config: CoderConfig, tracker: BudgetTracker, seed: int, run: Path | None = None
    ) -> None:
        """Mistakes show now, and not an hour into training. `run` is the folder of one that is resumed."""
        self.sources = (*spec.levels, *spec.space)
        self.bases: list[BaseMaps | None] = []
        self.accounts: list[BudgetTracker] = []
        self._spec, self._config, self._tracker, self._seed = spec, config, tracker, seed
        self._families = {} if run is None else validate(read_json(run / FILE), dict[int, Family], run / FILE)
        self._knobs: dict[int, dict[str, ParamRange]] = {}
        self._saved, self._writing = -1, threading.Lock()
        for index, source in enumerate(self.sources):
            try:
                self.bases.append(source.bases())
                if source.request is not None and index not in self._families:
                    self._loop(index)
                if source.request is None or (source.set and not config.uses_model):
                    self.family(index)
                    self.knobs(index)
            except InputError as error:
                key = f"levels.{index}" if index < len(spec.levels) else f"space.{index - len(spec.levels)}"
                raise InputError(f"The curriculum's {key}: {error}") from None

    def family(self, index: int) -> Family:
        with self._writing:
            if index not in self._families:
                if (source := self.sources[index]).request is None:
                    family = base_family() if source.family is None else load_family(source.family)
                else:
                    self.accounts.append((loop := self._loop(index)).tracker)
                    # The offline coder's program need not differ between runs, and can then be pooled.
                    seed = derive_seed(self._seed, "source", index) if self._config.uses_model else 0
                    family = loop.write(seed).family
                self._families[index] = family
            return self._families[index]

    def knobs(self, index: int) -> Mapping[str, ParamRange]:
        if index not in self._knobs:
            settings = self.sources[index].set
            self._knobs[index] = parameter_ranges(settings, self.family(index)) if settings else {}
        return self._knobs[index]

    def save(self, run: Path) -> None:
        if self._saved != len(families := dict(self._families)):
            write_json(run / FILE, with_checksum({str(index): to_data(family) for index, family in families.items()}))
            self._saved = len(families)

    def _loop(self, index: int) -> RepairLoop:
        source = self.sources[index]
        config = replace(self._config, sampling=source.sampling(self._spec.episodes), bases=self.bases[index])
        return RepairLoop(SceneRequest(source.request or ""), config, self._tracker.for_request())
