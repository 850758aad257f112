"""The facts that the summary of an `anchoring` study states."""

from biaslab.models.anchoring.built_in import PAPER
from biaslab.models.anchoring.numerics.responses import LAPSE_SCALE
from biaslab.report.templates import write_summary
from biaslab.studies.anchoring import findings
from biaslab.studies.anchoring.effect import changes, people
from biaslab.studies.anchoring.effect.intervals import FEWEST_GROUPS
from biaslab.studies.anchoring.effect.size import D_TOLERANCE, MANY_CONDITIONS, WITHIN_CONDITIONS
from biaslab.studies.anchoring.process.answers import SHIFT_DOUBTS
from biaslab.studies.anchoring.process.beliefs import DOUBTS
from biaslab.studies.anchoring.process.evidence import DECISIVE_ODDS
from biaslab.studies.anchoring.process.priors import is_free, priors_of
from biaslab.studies.anchoring.settings import MEASURES, AnchoringStudy, Outliers
from biaslab.studies.anchoring.survey import FEWEST_PEOPLE
from biaslab.studies.job import Job

_MOST_ROWS = 12
_TEXTS = ("note", "term", "versus", "parameters", "conditional_on", "basis")


def write(job: Job) -> None:
    study = job.settings(AnchoringStudy)
    sample = job.read("sample").iloc[0]
    effect, process = _effect(job), _process(job, study)
    effects = job.read("effects", _TEXTS)
    found, posteriors = findings.ranking(job.read("answer_evidence")), job.read("answer_posteriors")
    sound = [
        name for name in effects["model"].unique() if findings.is_sound(name, found, posteriors)
    ]
    # Unasked, only the paper's model and the best one have their conditions compared.
    is_wanted = effects["parameter"].isin(study.effects) | effects["model"].isin(
        ["", *({PAPER.name, found.best} & set(sound) if found else ())]
    )
    is_confounded = effects["term"].str.contains("condition:") & bool(sample["anchors_differ"])
    is_sound = (effects["model"] == "") | (effects["model"].isin(sound) & ~is_confounded)
    effects = effects.assign(is_sound=is_sound)[is_wanted]
    plain = effects[(effects["model"] == "") & ~effects["term"].str.endswith(" - mean")]
    excludes_none = plain["low"] * plain["high"] > 0
    write_summary(
        job,
        "anchoring",
        study=study,
        simulated=study.simulated,
        source=study.source,
        sample=sample,
        is_about_few=bool(sample["participants"] < FEWEST_PEOPLE),
        has_sites=bool(sample["conditions"] >= MANY_CONDITIONS),
        has_outlier_rules=study.outliers != Outliers(),
        notes=list(job.read("notes", _TEXTS)["note"]),
        reasons=job.read("excluded")["reason"].value_counts().sort_index().to_dict(),
        measured=plain,
        clear=plain[excludes_none & ~(plain["bayes_factor"] < findings.LEVEL_ODDS)].sort_values(
            "p"
        ),
        hinted=plain[excludes_none].sort_values("p"),
        level_odds=findings.LEVEL_ODDS,
        by_level=effects[effects["term"].str.endswith(" - mean")].drop_duplicates("bayes_factor"),
        modelled=effects[effects["model"] != ""],
        effect_priors=changes.PRIOR_SDS,
        most_rows=_MOST_ROWS,
        # No process is sought where the data show that there is no pull to explain.
        goes_on=study.process and effect["direction"] not in ("none", "unclear", "away"),
        **effect,
        **process,
    )


def _effect(job: Job) -> dict[str, object]:
    effect = job.read("anchoring_effect", _TEXTS)
    slopes = findings.slopes_with_d(effect)
    pooled = slopes.iloc[0]
    items = slopes[(slopes["condition"] == "") & (slopes["item"] != "")]
    conditions = slopes[(slopes["condition"] != "") & (slopes["item"] == "")]
    spread, reliability = job.read("heterogeneity"), job.read("reliability")
    return {
        "slope": pooled,
        "direction": findings.direction(pooled),
        "is_ranked_apart": any(WITHIN_CONDITIONS in note for note in effect["note"]),
        "d_tolerance": D_TOLERANCE,
        "is_vague": not pooled["high"] < findings.SIZEABLE,
        "is_wild": findings.is_wild(pooled),
        "by_item": items.dropna(subset="estimate"),
        "items_without": int(items["estimate"].isna().sum()),
        "generalises": items["estimate"].count() >= FEWEST_GROUPS,
        "by_condition": conditions.dropna(subset="estimate"),
        "conditions_without": list(conditions["condition"][conditions["estimate"].isna()]),
        "sites": spread.iloc[0] if len(spread) else None,
        "reliability": reliability.iloc[0] if len(reliability) else None,
        "reliable": findings.RELIABLE,
        "fewest_answers": people.FEWEST_ANSWERS,
        "index": job.read("anchoring_index")[["observed", "predicted"]].mean(),
    }


def _process(job: Job, study: AnchoringStudy) -> dict[str, object]:
    evidence, comparison = job.read("answer_evidence", _TEXTS), job.read("comparison", _TEXTS)
    posteriors, costs = job.read("answer_posteriors", _TEXTS), job.read("costs", _TEXTS)
    models, found = study.all_models(), findings.ranking(evidence)
    own = posteriors.dropna(subset="identified").astype({"identified": bool})
    diagnostics, sensitivity = job.read("diagnostics"), job.read("sensitivity", _TEXTS)
    priors = {
        name: priors_of(one, study.single_answers, study.proposals) for name, one in models.items()
    }
    named = {
        models[name].parameter: one["median"]
        for name, one in priors.items()
        if models[name].parameter
    }
    named |= {
        "proposal_sd" if k == "step" else k: v
        for k, v in priors[PAPER.name].items()
        if k != "median"
    }
    steps = posteriors[
        (posteriors["model"] == PAPER.name) & (posteriors["parameter"] == "proposal_sd")
    ]
    noises = posteriors.query(f"model == '{PAPER.name}' and parameter == 'noise'")["estimate"]
    return {
        "models": models,
        "paper": PAPER.name,
        "null": next(name for name, model in models.items() if model.ignores_anchor),
        "evidence": evidence,
        "by_answers": found,
        "comparison": comparison,
        "by_cells": findings.ranking(comparison),
        "fitted": own[own["model"].isin([PAPER.name, found.best if found else ""])],
        "cost": own[own["model"] == PAPER.name],
        "step": steps.iloc[0] if len(steps) else None,
        "is_noisy": bool(noises.median() > findings.MUCH_NOISE) if len(noises) else False,
        "unsettled": list(diagnostics["model"][~diagnostics["converged"].astype(bool)]),
        "bases": {basis: DOUBTS[basis] for basis in job.read("answer_beliefs", _TEXTS)["basis"]},
        "priors": {name: (prior, is_free(prior)) for name, prior in named.items()},
        "has_model_formula": bool(study.effects.keys() - set(MEASURES)),
        "shift_doubts": SHIFT_DOUBTS,
        "odds": DECISIVE_ODDS,
        "lapse_scale": LAPSE_SCALE,
        "costs": costs[costs["loss"].notna()],
        "differences": job.read("differences", _TEXTS),
        "agreement": job.read("agreement"),
        "beliefs": job.read("beliefs_used", _TEXTS),
        "failed_refits": sensitivity[sensitivity["note"] != ""].drop_duplicates("variant"),
    }
