from collections.abc import Mapping
from math import exp, inf
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from biaslab.arrays import Bools, Floats
from biaslab.models.base import Fault
from biaslab.models.delays import LAPSE, DelayModel, Sizes
from biaslab.tasks.common.base import Values

if TYPE_CHECKING:
    from biaslab.models.settings import ModelSettings
    from biaslab.tasks.common.observed import Trials

_NO_EFFECT = {"discount": 0, "s": 1, "beta": 1, "delta": 1}
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(16)


class Discounting(DelayModel):
    """Weighs an amount at delay d by beta × delta^d / (1 + (discount × d)^s), and one without
    delay by 1. The log odds of the later option are alpha times the difference in value.
    """

    _title = "discounting agent"
    _takes: ClassVar[tuple[str, ...]] = ("alpha", *_NO_EFFECT, "auc_delay")
    _frees: ClassVar[tuple[str, ...]] = ()
    """The parts of the curve that have a prior by default."""
    _rival_frees = ("delta",)

    limits = {
        **dict.fromkeys(("alpha", "discount", "s", "auc_delay"), (0, inf)),
        **dict.fromkeys(("beta", "delta"), (0, 1)),
    }
    labels = {
        "alpha": "Precision α (per unit of amount)",
        "discount": "Discount rate k (per unit of delay)",
        "s": "Sensitivity to delay s",
        "beta": "Present bias β",
        "delta": "Discount factor δ (per unit of delay)",
        "auc_delay": "Delay at which the area under the curve ends",
    }
    biases: Mapping[str, Mapping[str, float]] = {"present_bias": {"discount": 0, "beta": 1}}

    def preferences(self, p: Values, trial: Values, memory: Values) -> Values:
        later = _value(p, trial["later_amount"], trial["later_delay"])
        sooner = _value(p, trial["sooner_amount"], trial["sooner_delay"])
        return {"sooner": 0.0, "later": p["alpha"] * (later - sooner)}

    def derived(self, p: Values) -> Values:
        found = {"log_k": np.log(p["discount"])} if _acts(p, "discount") else {}
        # Nodes crowd towards 0, where a steep curve does all its falling.
        area = sum(
            _value(p, 2 * weight * at**3, p["auc_delay"] * at**4)
            for at, weight in zip((_NODES + 1) / 2, _WEIGHTS, strict=True)
        )
        return found | {"half_life": _half_life(p), "auc": area}

    @classmethod
    def _priors_at(cls, sizes: Sizes) -> dict[str, Any]:
        """The median person halves an amount in twice the typical delay."""
        rate = 0.5 / sizes.delay
        free = {
            "discount": {"log_normal": [rate, 2]},
            "s": {"log_normal": [1, 0.6]},
            "beta": {"logit_normal": [0.8, 1]},
            "delta": {"log_log_normal": [exp(-min(0.7 * rate, 700)), 2]},
        }
        return {
            **_NO_EFFECT,
            **{name: free[name] for name in cls._frees},
            "alpha": {"log_normal": [20 / sizes.amount, 1]},
            "auc_delay": sizes.longest,
            "lapse": LAPSE,
        }

    @classmethod
    def _biased(cls, p: Mapping[str, Floats], trials: "Trials") -> dict[str, Bools]:
        """With s above 1, impatience at first grows with the delay, which is the opposite."""
        k, s, beta, _ = (np.asarray(p.get(name, none)) for name, none in _NO_EFFECT.items())
        # A continuous prior stands here as NaN. One over s speaks for neither side.
        speaks = () if np.isnan(s).any() else cls.biases
        return dict.fromkeys(speaks, (beta != 1) | ((k != 0) & (s <= 1)))

    @classmethod
    def _unbiased(cls, settings: "ModelSettings", bias: str, trials: "Trials") -> "ModelSettings":
        """Its rival discounts exponentially, or any impatience would count as a bias."""
        own, rival = (
            settings.numeric_priors(),
            type(settings).model_validate({"rule": "exponential"}),
        )
        has_delta = "delta" in own and own["delta"].values != (1,)
        kept = {
            name: own[settings.leader(name)] for name in ("alpha", "lapse", *["delta"] * has_delta)
        }
        return rival.with_values(kept).with_defaults(rival.model._priors_for(trials))

    @classmethod
    def _fault(cls, settings: "ModelSettings") -> Fault | None:
        if not (cls._frees or settings.stated().keys() & {"discount", "beta", "delta"}):
            return "discount", (
                "nothing says how it discounts. Give `discount`, `delta` or `beta`, or name a "
                "standard model, as in `rule: hyperbolic`."
            )
        if "s" in cls.priors and 0 in settings.numeric_priors()["s"].values:
            return "s", "with 0 the delay has no effect. Use a number above 0."
        return None


def _acts(p: Values, name: str) -> bool:
    return name in p and bool(np.any(p[name] != _NO_EFFECT[name]))


def _value(p: Values, amount: Any, delay: Any) -> Any:
    """Fits spend their time here, so it skips the factors that are 1."""
    if not np.any(delay):
        return amount
    if _acts(p, "discount"):
        if _acts(p, "s"):
            amount = amount / (1 + np.exp(p["s"] * (np.log(p["discount"]) + np.log(delay))))
        else:
            amount = amount / (1 + p["discount"] * delay)
    if _acts(p, "delta"):
        amount = amount * np.exp(np.log(np.maximum(p["delta"], 1e-308)) * delay)
    if _acts(p, "beta"):
        amount = amount * (p["beta"] if np.all(delay) else np.where(delay > 0, p["beta"], 1.0))
    return amount


def _half_life(p: Values) -> Any:
    """The least delay at which an amount has lost half its value."""
    k, s, beta, delta = (np.asarray(p.get(name, none), float) for name, none in _NO_EFFECT.items())
    twice = np.maximum(2 * beta, 1)
    # Either factor alone takes longer than both together.
    high = np.minimum((twice - 1) ** (1 / s) / k, np.log(twice) / np.abs(np.log(delta)))
    if _acts(p, "discount") and _acts(p, "delta"):
        low = 0 * high
        for _ in range(30):
            is_past = _value(p, 1.0, middle := (low + high) / 2) <= 0.5
            low, high = np.where(is_past, low, middle), np.where(is_past, middle, high)
        high = np.where((k == 0) & (delta == 1), inf, high)
    return np.where(twice > 1, high, 0.0)
