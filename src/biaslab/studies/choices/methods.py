"""The parts of a `choices` summary that describe the data and the models."""

import itertools
import math
from collections.abc import Mapping

import pandas as pd

from biaslab.models.settings import HABITS, ModelSettings
from biaslab.report.prose import Section, counted, joined, number, table, text
from biaslab.settings.priors import Prior
from biaslab.studies.choices.settings import ChoicesStudy

_TIMINGS = {
    "on_time": "on time",
    "late": "late, within the task's late days",
    "unrewarded": "on the task's last day, when work earns nothing",
    "after_last_day": "later than the task's last day (scored as waiting throughout)",
    "never": "never submitted (scored as waiting throughout)",
    "before_start": "before the start (scored as work on day 0)",
}
_MOST_VALUES = 10


def data_section(study: ChoicesStudy, observations: pd.DataFrame) -> Section:
    last = observations.drop_duplicates("quantity", keep="last")
    counts = dict(zip(last["quantity"], map(int, last["value"]), strict=True))
    size = (
        f"{counted(counts['choices'], 'choice')} by "
        f"{counted(counts['participants'], 'participant')} in "
        f"{counted(counts['episodes'], 'episode')}"
    )
    sentences = [f"The data hold {size}."]
    if forced := counts["actions"] - counts["choices"]:
        sentences.append(f"That leaves out {counted(forced, 'action')} with no alternative.")
    if missed := counts.get("missed"):
        sentences.append(
            f"It leaves out {counted(missed, 'missed trial')}. Such a trial uses up a step, but "
            "is not scored, teaches nothing and leaves the state as it was."
        )
    if counts["filtered_rows"]:
        sentences.append(f"`where` removed {counted(counts['filtered_rows'], 'row')} of the file.")
    if timings := [f"{counts[key]:,} {what}" for key, what in _TIMINGS.items() if counts.get(key)]:
        sentences.append(f"Assignments: {'; '.join(timings)}.")
    methods = [f"We analysed {size}, in {_task(study, counts)}."]
    methods.append(text(study.task.sentence))
    for key, values in study.vary.items():
        methods.append(f"We repeated the analysis with {key} {joined(map(str, values))}.")
    return Section("Data", [" ".join(sentences)], methods=methods)


def _task(study: ChoicesStudy, counts: Mapping[str, int]) -> str:
    task = study.task
    name = text(task.title)
    shown = task.model_dump(mode="json", exclude={"name", "table", "map", *study.vary})
    in_data: dict[str, str] = {}
    for key in ("deadline", "horizon"):
        if f"least_{key}" in counts:
            ends = dict.fromkeys((counts[f"least_{key}"], counts[f"most_{key}"]))
            in_data[key] = " to ".join(map(str, ends))
    settings = [_settings(shown | in_data)]
    for condition, changes in study.task_by_condition.items():
        if own := _settings({key: changes[key] for key in changes if key not in in_data}):
            settings.append(f"in the condition {text(condition)}, {own}")
    details = "; ".join(filter(None, settings))
    return f"the task {name}" + (f" ({details})" if details else "")


def _settings(values: Mapping[str, object]) -> str:
    given = (f"{key} {value}".replace("'", "") for key, value in values.items() if value)
    return text(", ".join(given))


def models_section(study: ChoicesStudy) -> Section:
    models = study.whole_models()
    rows = [[text(name), text(m.title), f"{m.size:,}"] for name, m in models.items()]
    methods = [
        f"The model {text(name)} ({text(model.title)}) had {priors_in_words(model)}."
        for name, model in models.items()
    ]
    described = {model.title: model.sentence for model in models.values()}
    methods += [
        f"About the {text(title)}: {text(said)}" for title, said in described.items() if said
    ]
    methods.append(
        "Priors were independent. Each participant had one value of each parameter for all "
        "episodes, and we computed its posterior and each model's evidence exactly, by "
        "enumerating the hypotheses."
    )
    listing = table(["Model", "Rule", "Hypotheses"], rows)
    return Section(
        "Models",
        [listing],
        methods=methods,
        citations=[cited for m in models.values() for cited in m.model._citations],
    )


def priors_in_words(model: ModelSettings) -> str:
    phrases = [
        f"{text(name)} {_prior(prior)}"
        for name, prior in model.numeric_priors().items()
        if model.departs(name) or prior.is_free or not (model.plans or name in HABITS)
    ]
    if belief := model.belief:
        options = (
            f"({', '.join(f'{text(world)} {number(share)}' for world, share in one.items())})"
            + (f" with probability {number(weight)}" if belief.is_free else "")
            for one, weight in zip(belief.values, belief.weights, strict=True)
        )
        phrases.append(f"belief {' or '.join(options)}")
    return "; ".join(phrases) or "no parameters"


def _prior(prior: Prior[float]) -> str:
    if prior.same_as is not None:
        return f"equal to {text(prior.same_as)}"
    if prior.family:
        return "{} ({:g}, {:g})".format(*prior.family).replace("_", "-")
    values = [str(v).lower() if isinstance(v, bool) else number(v, 6) for v in prior.values]
    if not prior.is_free:
        return f"fixed at {values[0]}"
    if len(set(prior.weights)) > 1:
        return f"on {joined(values)} with probabilities {joined(map(number, prior.weights))}"
    spacing = _spacing(prior.values) if len(values) > _MOST_VALUES else None
    if spacing:
        return f"uniform on {len(values)} {spacing} values from {values[0]} to {values[-1]}"
    return f"uniform on {joined(values)}"


def _spacing(values: tuple[float, ...]) -> str | None:
    scales = {"evenly spaced": list(values)}
    if min(values) > 0:
        scales["log-spaced"] = [math.log(value) for value in values]
    for name, points in scales.items():
        gaps = [after - before for before, after in itertools.pairwise(points)]
        if all(math.isclose(gap, gaps[0], rel_tol=1e-6) for gap in gaps):
            return name
    return None
