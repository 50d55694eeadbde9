"""The links by the name of their family, until the analyses and figures ask a fit's estimator."""

from regpress.models.estimators.links import IDENTITY, LOG, LOGIT, PROBIT

FAMILIES = {"gaussian": IDENTITY, "logit": LOGIT, "probit": PROBIT, "poisson": LOG}
