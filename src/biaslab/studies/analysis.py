"""A whole study in memory: the steps that the workflow runs, with no file in between."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from functools import cached_property
from importlib import import_module
from importlib.util import find_spec
from io import BytesIO
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import pandas as pd
from threadpoolctl import threadpool_limits

from biaslab.errors import InputError
from biaslab.settings.base import Settings
from biaslab.studies.job import Job, Stored
from biaslab.studies.kinds import kind_of, steps_of
from biaslab.studies.step import Step, Wildcards, concerns
from biaslab.tables.results import write_result

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Study:
    """What `analyse` found. Figures and the summary are made when they are first asked for.

    Attributes:
        tables: Every result table, by its file's name.
    """

    def __init__(
        self,
        name: str,
        settings: Settings,
        seed: int,
        say: Callable[[str], None] = lambda message: None,
        record: Callable[[], Mapping[str, object]] | None = None,
    ) -> None:
        self._record = record
        self._name, self._settings, self._seed, self._say = name, settings, seed, say
        self._steps = steps_of(settings)
        self._stored: dict[str, list[Stored]] = defaultdict(list)
        self._figures: dict[str, Figure] = {}
        self.tables: dict[str, pd.DataFrame] = {}
        self._run(lambda step: (step.tables or step.files) and not step.sums_up)

    @cached_property
    def figures(self) -> dict[str, "Figure"]:
        """Matplotlib figures, by their files' names."""
        self._run(lambda step: step.figures and not step.tables)
        return self._figures

    @cached_property
    def summary(self) -> str:
        """The findings and Methods, in Markdown."""
        self._stored |= {f"{name}_png": [figure] for name, figure in self.figures.items()}
        self._run(lambda step: step.sums_up)
        return self._job(self._steps[-1], {}, self._stored).read_text("summary")

    def to_arviz(self, model: str) -> Any:
        """A model's posterior draws, as ArviZ's `InferenceData`. Needs the package `arviz`.

        Each person's own parameters have a dimension `participant`. The population's are named
        like `alpha_median`, `alpha_spread` and `alpha ~ group: b - a`. They are resampled from
        weighted points, so judge them by `diagnostics`, not by R-hat.
        """
        kind = kind_of(self._settings)
        if find_spec(module := f"{__package__}.{kind}.draws") is None:
            raise InputError(f"a study of kind {kind!r} keeps no draws. Read its `tables`.")
        if find_spec("arviz") is None:
            raise InputError("this needs ArviZ. Install it with: pip install 'arviz<1'")
        job = Job(
            {"study": self._name}, self._settings.model_dump(), self._seed, dict(self._stored)
        )
        draws, people = import_module(module).posterior_draws(job, model)
        return import_module("arviz").from_dict(
            posterior={name: values[None] for name, values in draws.items()},
            coords={"participant": people},
            dims={name: ["participant"] for name, values in draws.items() if values.ndim > 1},
        )

    def _repr_html_(self) -> str:
        from biaslab.report.page import study_page

        figures = {f"{name}_png": figure for name, figure in self.figures.items()}
        record = self._record() if self._record else None
        return study_page(self._name, self.summary, figures, record, whole=False)

    def _run(self, wanted: Callable[[Step], object]) -> None:
        for step in filter(wanted, self._steps):
            for part in step.parts(self._settings):
                job = self._job(step, dict(part), self._inputs(step, part))
                run = resolve_name(step.run)
                # One thread, as in the workflow: more would add up sums in another order.
                with threadpool_limits(1), _own_style() if step.figures else nullcontext():
                    run(job)
                self._keep(step, job)

    def _inputs(self, step: Step, part: Wildcards) -> dict[str, list[Stored]]:
        inputs = {}
        for name, source in step.sources(self._steps).items():
            made = zip(source.parts(self._settings), self._stored[name], strict=False)
            inputs[name] = [content for maker, content in made if concerns(part, maker)]
        return inputs

    def _job(self, step: Step, part: dict[str, str], inputs: dict[str, list[Stored]]) -> Job:
        wildcards = {"study": self._name, **part}
        settings, keys = step.settings_for(self._settings, wildcards)
        seed = self._seed if step.seeded else None
        return Job(wildcards, settings.model_dump(include=keys), seed, inputs, self._say)

    def _keep(self, step: Step, job: Job) -> None:
        self._figures |= job.figures
        for name, content in job.made.items():
            if not isinstance(content, pd.DataFrame):
                self._stored[name].append(content.encode() if isinstance(content, str) else content)
                continue
            # Later steps read the table as its file would give it, so that every digit agrees.
            write_result(content, file := BytesIO())
            self._stored[name].append(file.getvalue())
            if name in step.tables:
                self.tables[name] = content.reset_index(drop=True).infer_objects()


def _own_style() -> AbstractContextManager[None]:
    """Leaves Matplotlib's settings as the user had them."""
    from matplotlib import rc_context

    return rc_context()
