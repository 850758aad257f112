from biaslab.models.choices.discounting import Discounting


class Hyperboloid(Discounting):
    """Weighs an amount at delay d by 1 / (1 + (discount × d)^s) (Rachlin, 2006).
    The log odds of the later option are alpha times the difference in value.
    """

    _title = "hyperboloid discounter"

    _citations = (
        "Rachlin, H. (2006). Notes on discounting. Journal of the Experimental Analysis of "
        "Behavior, 85, 425-435.",
    )
    _frees = ("discount", "s")
    _takes = ("alpha", *_frees, "auc_delay", "lapse")

    # Its impatience can fall or rise with the delay, so it speaks for neither side of a verdict.
    biases = {}
