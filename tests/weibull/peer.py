"""What we ask of lifelines. The `in_lifelines` fixture runs each function by itself."""


def weibull_of(lifelines, lower, upper, weights, entry=None):
    """An `upper` bound equal to the `lower` is an exact time, and an infinite one is censored."""
    fitter, seen = lifelines.WeibullFitter(), upper == lower
    if (seen | (upper == float("inf"))).all():
        fitter.fit(lower, seen, weights=weights, entry=entry)
    else:
        fitter.fit_interval_censoring(lower, upper, weights=weights)
    return {
        "scale": fitter.lambda_,
        "shape": fitter.rho_,
        "median": fitter.median_survival_time_,
        "variance": fitter.variance_matrix_,
        "log_likelihood": fitter.log_likelihood_,
    }


def kaplan_meier_of(lifelines, hours, seen, weights=None, entry=None):
    fitter = lifelines.KaplanMeierFitter().fit(hours, seen, weights=weights, entry=entry)
    return {"hours": fitter.timeline, "survival": fitter.survival_function_.iloc[:, 0]}
