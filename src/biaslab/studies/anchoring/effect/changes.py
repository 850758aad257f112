"""What changes anchoring: regressions of the slope, or of the adjustment, on a formula."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from biaslab.arrays import Floats, Ints
from biaslab.errors import InputError
from biaslab.inference.formulas import coded_terms
from biaslab.inference.terms import Term
from biaslab.studies.anchoring.effect.contrasts import contrasted, why_not
from biaslab.studies.anchoring.effect.intervals import clustered, codes
from biaslab.studies.anchoring.effect.size import centred
from biaslab.studies.anchoring.scales import floats, tamed
from biaslab.studies.anchoring.survey import COVARIATE

COLUMNS = ["model", "parameter", "term", "estimate", "low", "high", "scale", "bayes_factor", "p"]
PRIOR_SDS = {"anchoring": 0.2, "adjustment": 0.5}
"""What the Bayes factors expect of a difference between two levels, or of one SD of a covariate."""
MOST_PAIRS = 10
"""A factor with more pairs of levels than this has each level set against the mean of all."""


def terms_of(formula: str, rows: pd.DataFrame) -> list[Term]:
    """The formula's terms, with a row for each answer."""
    own = {
        name.removeprefix(COVARIATE): rows[name].convert_dtypes()
        for name in rows.columns
        if name.startswith(COVARIATE)
    }
    labels = {name: rows[name].astype("category") for name in ("condition", "item")}
    table = pd.DataFrame({name: column.array for name, column in (labels | own).items()})
    who = rows["participant"] if "participant" in rows else "line " + rows["line"].astype(str)
    # Where one or two people gave every answer, the answers are the units.
    names = who if who.nunique() == rows["person"].nunique() else "line " + rows["line"].astype(str)
    return [_by_level(term, table) for term in coded_terms(formula, table, names)]


def _by_level(term: Term, table: pd.DataFrame) -> Term:
    if len(term.contrasts) <= MOST_PAIRS or term.name not in table:
        return term
    labels, first = np.unique(table[term.name].astype(str), return_index=True)
    contrasts = {
        f"{term.name}: {label} - mean": term.columns[row]
        for label, row in zip(labels, first, strict=True)
    }
    return term._replace(contrasts=contrasts)


def slope_effects(rows: pd.DataFrame, formula: str) -> pd.DataFrame:
    """Each item's anchors get the same spread, so that items count by their answers alone."""
    used = contrasted(rows).reset_index(drop=True)
    if used.empty:
        raise InputError(
            f"effects.anchoring: there is no slope to explain, as {why_not(rows)}. "
            "Ask about `adjustment` instead."
        )
    x = pd.Series(centred(used, used["x"]))
    unit = np.sqrt((x**2).groupby(used["item"]).transform("mean"))
    y = pd.concat(
        pd.Series(centred(part, tamed(part["value"], part["x"])), part.index)
        for _, part in used.groupby("item")
    )
    terms, x, y = terms_of(formula, used), x / unit, y / unit
    levels = [centred(used, column) for term in terms for column in term.columns.T]
    slopes = [centred(used, floats(x) * column) for term in terms for column in term.columns.T]
    return _regressed("anchoring", used, floats(y), terms, slopes, [floats(x), *levels], floats(x))


def adjustment_effects(rows: pd.DataFrame, formula: str) -> pd.DataFrame:
    used = rows[rows["anchor"].notna()].reset_index(drop=True)
    terms, used = terms_of(formula, used), used.assign(stratum=used["item"])
    columns = [centred(used, column) for term in terms for column in term.columns.T]
    return _regressed("adjustment", used, adjustments(used), terms, columns, [], None)


def adjustments(rows: pd.DataFrame) -> Floats:
    """The distance from the anchor, in the direction that most people take, as a z score within
    the item. Wild answers are pulled in."""
    moved = rows["value"] - rows["shown"]
    side = np.sign(rows["value"].groupby(rows["item"]).transform("median") - rows["shown"])
    usual = np.sign(moved.groupby([rows["item"], side]).transform("median"))
    direction = usual.where(usual != 0, np.sign(moved.groupby(rows["item"]).transform("mean")))
    calm = (moved * direction).groupby(rows["item"]).transform(lambda part: tamed(part))
    groups = calm.groupby(rows["item"])
    return floats(((calm - groups.transform("mean")) / groups.transform("std")).fillna(0))


def _regressed(
    parameter: str,
    rows: pd.DataFrame,
    y: Floats,
    terms: Sequence[Term],
    columns: Sequence[Floats],
    others: Sequence[Floats],
    by_item: Floats | None,
) -> pd.DataFrame:
    """Least squares. `by_item` is a further column whose coefficient each item has for itself."""
    design, item = np.column_stack([*columns, *others]), codes(rows["item"])
    if by_item is not None and not any("item" in term.name.split(":") for term in terms):
        design, y = (_without(by_item, item, part) for part in (design, y[:, None]))
        y = y[:, 0]
    inverse = np.linalg.pinv(design.T @ design, rtol=1e-10, hermitian=True)
    if not np.allclose(np.diag(inverse @ design.T @ design)[: len(columns)], 1, atol=1e-5):
        raise InputError(
            f"effects.{parameter}: a term cannot be told apart from the items, or from which "
            "anchor was shown. Remove it from the formula."
        )
    coefficients = inverse @ (design.T @ y)
    influences = (design @ inverse[:, : len(columns)]) * (y - design @ coefficients)[:, None]
    fitted, person = design.shape[1] + rows["stratum"].nunique(), codes(rows["person"])
    found = []
    for term, own in with_positions(terms):
        # The covariance over people, widened to each coefficient's whole interval.
        sums = pd.DataFrame(influences[:, own]).groupby(person).sum().to_numpy()
        each = [
            clustered(value, influence, person, [item], fitted)
            for value, influence in zip(coefficients[own], influences[:, own].T, strict=True)
        ]
        widths = np.array([(one.high - one.low) / (2 * 1.96) for one in each])
        factors = widths / np.maximum(np.linalg.norm(sums, axis=0), 1e-12)
        covariance = (sums * factors).T @ (sums * factors)
        factor = bayes_factor(coefficients[own], covariance, PRIOR_SDS[parameter])
        for label, weights in term.contrasts.items():
            value, influence = float(coefficients[own] @ weights), influences[:, own] @ weights
            one = clustered(value, influence, person, [item], fitted)
            scale = "identity" if parameter == "anchoring" else "sd"
            found.append(("", parameter, label, *one[:3], scale, factor, one.p))
    return pd.DataFrame(found, columns=COLUMNS)


def _without(x: Floats, item: Ints, columns: Floats) -> Floats:
    """What is left of each column after its own regression on `x` within each item."""
    products = pd.DataFrame(columns * x[:, None]).groupby(item).sum().to_numpy()
    return np.asarray(columns - x[:, None] * (products / np.bincount(item, x**2)[:, None])[item])


def with_positions(terms: Sequence[Term]) -> Iterator[tuple[Term, slice]]:
    end = 0
    for term in terms:
        yield term, slice(end, end := end + term.columns.shape[1])


def bayes_factor(estimates: Floats, covariance: Floats, prior_sd: float) -> float:
    """For coefficients from N(0, prior_sd²) against none, where the estimates are normal."""
    if not np.isfinite(covariance).all():
        return np.nan
    variances, directions = np.linalg.eigh(covariance)
    variances, squares = np.maximum(variances, 1e-12), (estimates @ directions) ** 2
    wider = variances + prior_sd**2
    log_factor = (np.log(variances / wider) + squares / variances - squares / wider).sum() / 2
    return float(np.exp(min(log_factor, 700)))
