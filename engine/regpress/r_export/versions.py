"""The versions of R and its packages that exported scripts were tested with."""

import re

R_VERSION = "4.5.3"
PACKAGE_VERSIONS = {
    "AER": "1.2-16",
    "car": "3.1-5",
    "did": "2.5.1",
    "dplyr": "1.2.1",
    "emmeans": "2.0.4",
    "estimatr": "1.0.6",
    "fixest": "0.14.2",
    "geepack": "1.3.13",
    "ggplot2": "4.0.3",
    "haven": "2.5.5",
    "lme4": "2.0-6",
    "lmerTest": "3.2-1",
    "lmtest": "0.9-40",
    "lubridate": "1.9.5",
    "marginaleffects": "0.32.0",
    "MASS": "7.3-66",
    "nnet": "7.3-21",
    "numDeriv": "2016.8-1.1",
    "ordinal": "2025.12-29",
    "plm": "2.6-7",
    "quantreg": "6.1",
    "sandwich": "3.1-3",
    "scales": "1.4.0",
    "survey": "4.5",
    "survival": "3.8-12",
    "texreg": "1.39.5",
    "tidyr": "1.3.2",
}
# Used where it is installed. No test runs it.
_UNTESTED = ("rdrobust",)


def packages_of(script: str) -> dict[str, str]:
    """Return the packages that a script attaches or calls, each with its tested version, or "" if it has none."""
    named = {*re.findall(r"^library\((\w+)\)$", script, re.MULTILINE), *re.findall(r"\b(\w+)::[\w.]+\(", script)}
    return {name: PACKAGE_VERSIONS.get(name, "") for name in (*PACKAGE_VERSIONS, *_UNTESTED) if name in named}
