"""Type II and type III tests of a model's terms, as in car's Anova and, for linear mixed models, lmerTest's anova."""

import math
from dataclasses import replace

import numpy as np

from regpress.analyses.auxiliary import formula_terms, sums_of_squares
from regpress.analyses.columns import Columns, numbers
from regpress.analyses.hypotheses import Restrictions, wald_test
from regpress.analyses.inputs import Inputs, contrasts_of
from regpress.analyses.term_hypotheses import containing, lmertest_type_two, sum_coded, type_three, uncorrelated
from regpress.expressions.vector import Floats, Ints, factor
from regpress.models.contrasts import Contrasts, WaldResult
from regpress.models.estimate import CombinedEstimate
from regpress.models.estimators.base import estimator_of
from regpress.models.fitting import estimated
from regpress.models.links import IDENTITY
from regpress.models.numerics.least_squares import triangle
from regpress.models.results.fit import Fit
from regpress.models.results.inference import f_p_value
from regpress.models.sample.preparation import ModelData
from regpress.notices.faults import Fault
from regpress.notices.notice import Notice
from regpress.notices.phrases import listed
from regpress.text.catalogue import word


class TermTests:
    """The type II or type III tests of one fit."""

    def __init__(self, fit: Fit, data: ModelData, test_type: int, inputs: Inputs) -> None:
        self.fit = fit
        self.data = data
        self.test_type = test_type
        self.inputs = inputs
        self.terms = formula_terms(data.terms)
        self.is_mixed = any(row.role == "variance" for row in fit.coefficients)
        positions = {(row.term, row.equation): index for index, row in enumerate(fit.coefficients)}
        has_coefficients = all((term.name, equation) in positions for term in data.terms for equation in fit.equations)
        if not self.terms or not has_coefficients or isinstance(estimated(data), CombinedEstimate):
            raise Fault(
                "anova_without_terms",
                "{fit} has no term of a formula to test; add one, or use `kind: test`",
                fit=fit.name,
            )
        # The position among the fit's parameters of each column's coefficient, with a row for each equation.
        self.parameters = np.array([[positions[term.name, name] for term in data.terms] for name in fit.equations])
        self.is_kept = ~np.isnan(fit.estimates)
        if test_type == 3 and not self.is_kept[self.parameters].all():
            raise Fault(
                "type_three_of_collinear_terms",
                "type III tests need every term, and {fit} has no estimate of {dropped}; use `type: 2`, merge the "
                "levels that have no rows, or take the term out of the formula",
                fit=fit.name,
                dropped=listed(row.name for row in fit.coefficients if row.estimate is None),
            )

    @property
    def method(self) -> str:
        """How the terms are tested: "sums_of_squares", "likelihood_ratio", "satterthwaite" or "wald"."""
        if self.fit.errors.kind != "iid":
            return "wald"
        if self.is_mixed:
            return "satterthwaite" if self.fit.estimator.link is IDENTITY else "wald"
        if self.fit.estimator.is_least_squares:
            return "sums_of_squares"
        return "wald" if self.fit.statistics.get("log_likelihood") is None else "likelihood_ratio"

    def columns(self) -> Columns:
        if self.method == "sums_of_squares":
            return self._f_tests()
        tests = self._likelihood_ratios() if self.method == "likelihood_ratio" else self._wald_tests()
        return {"term": factor(self.terms)} | numbers(tests)

    def _restrictions(self, root: Floats) -> list[Floats]:
        """Return each term's restrictions on the fit's parameters, whose covariance is `root @ root.T`."""
        if self.test_type == 3:
            return [self._in_each_equation(rows, self.parameters) for rows in type_three(self.data).values()]
        if self.method == "satterthwaite":
            kept = np.flatnonzero(self.is_kept[self.parameters[0]])
            hypotheses = lmertest_type_two(self.data, [self.data.terms[index] for index in kept])
            none = np.zeros((0, len(kept)))
            return [self._in_each_equation(hypotheses.get(name, none), self.parameters[:, kept]) for name in self.terms]
        return [
            uncorrelated(root, self._estimated(self.terms[name]), self._estimated(interactions))
            for name, interactions in containing(self.data.terms).items()
        ]

    def _estimated(self, columns: list[int]) -> list[int]:
        """Return the positions of the parameters of these columns that have an estimate."""
        return [index for index in self.parameters[:, columns].ravel().tolist() if self.is_kept[index]]

    def _in_each_equation(self, rows: Floats, parameters: Ints) -> Floats:
        identity = np.eye(len(self.is_kept))
        return np.vstack([rows @ identity[positions] for positions in parameters])

    def _compared_models(self) -> tuple[ModelData, dict[str, list[int]]]:
        """Return the model whose columns are tested, and for each term the columns that both sides of its test lack."""
        if self.test_type == 2:
            return self.data, containing(self.data.terms)
        type_three(self.data)  # This refuses a model that sum contrasts would change.
        return sum_coded(self.data), {name: [] for name in self.terms}

    def _sums_of_squares(self) -> tuple[Floats, Floats, float]:
        """Return each term's degrees of freedom and sum of squares, and the residual sum of squares."""
        data, left_out = self._compared_models()
        scale = np.sqrt(data.case_weights)
        columns = [*data.columns(data.terms), data.y_less_offset]
        lengths = [float(np.linalg.norm(scale * column)) for column in columns]
        # The triangle's columns have the same products as the data's, and far fewer rows.
        *x, y = triangle([scale * column for column in (data.absorber.demean(columns) if data.effects else columns)]).T
        added = []
        for name, tested in self.terms.items():
            order = [*(index for index in range(len(x)) if index not in tested + left_out[name]), *tested]
            sums = sums_of_squares([x[index] for index in order], y, [lengths[index] for index in order])
            added.append(sums.sequential[-len(tested) :])
        df = np.array([(~np.isnan(squares)).sum() for squares in added], dtype=float)
        explained = np.where(df > 0, [np.nansum(squares) for squares in added], np.nan)
        return df, explained, sums_of_squares(x, y, lengths[:-1]).residual

    def _f_tests(self) -> Columns:
        df, sums, residual = self._sums_of_squares()
        df_residual = self.fit.statistics["df_residual"] or math.nan
        is_perfect = estimated(self.data).score_variance == 0
        statistics = sums / df / (math.nan if is_perfect else residual / df_residual)
        tests = {
            "statistic": statistics,
            "p_value": np.array([f_p_value(value, degrees, df_residual) for value, degrees in zip(statistics, df)]),
            "partial_eta_squared": sums / (sums + residual),
        }
        df, sums = np.append(df, df_residual), np.append(sums, residual)
        columns = {"df": df, "sum_sq": sums, "mean_sq": sums / df}
        columns |= {name: np.append(values, np.nan) for name, values in tests.items()}
        return {"term": factor([*self.terms, word("analyses.residuals")])} | numbers(columns)

    def _wald_test(self, term: str, rows: Floats, contrasts: Contrasts) -> WaldResult:
        """Return one term's test, which is blank if the term has no estimate or the covariance cannot test it."""
        values = rows @ np.nan_to_num(self.fit.estimates)
        blank = WaldResult(math.nan, len(rows), math.nan, math.nan)
        if not len(rows):
            return blank
        # What is left of a standard error after the adjustment for interactions may be rounding error alone.
        spread = np.abs(rows) @ np.linalg.norm(contrasts.root[: rows.shape[1]], axis=1)
        has_variance = (np.sqrt(contrasts.variances(rows)) > 1e-8 * spread).all()
        if has_variance and len(rows) <= (self.fit.errors.rank or math.inf) and contrasts.wald(values, rows):
            return wald_test(contrasts, Restrictions(values, rows), self.inputs.warn)
        wording = "{term} has no test: {fit} has too few clusters for it, or a singular covariance; choose another `se`"
        self.inputs.warn(Notice("term_without_test", wording, term=term, fit=self.fit.name))
        return blank

    def _wald_tests(self) -> dict[str, Floats]:
        contrasts = contrasts_of(self.fit, self.inputs)
        restrictions = self._restrictions(contrasts.root[: len(self.is_kept)])
        results = [self._wald_test(name, rows, contrasts) for name, rows in zip(self.terms, restrictions)]
        statistics, df, df_residual, p_values = np.array(results, dtype=float).T
        if np.isinf(df_residual).any():
            return {"df": df, "statistic": statistics * df, "p_value": p_values}
        tests = {"df": df, "df_residual": df_residual, "statistic": statistics, "p_value": p_values}
        if self.fit.estimator.is_least_squares:
            # The share of variance that a term explains does not depend on the standard errors.
            _, sums, residual = self._sums_of_squares()
            tests["partial_eta_squared"] = sums / (sums + residual)
        elif self.method == "satterthwaite":
            tests["partial_eta_squared"] = statistics * df / (statistics * df + df_residual)
        return tests

    def _likelihood_ratios(self) -> dict[str, Floats]:
        data, left_out = self._compared_models()

        def without(columns: list[int]) -> tuple[float, int]:
            """Return the log likelihood and the number of coefficients of the model without these columns."""
            smaller = replace(data, terms=[term for index, term in enumerate(data.terms) if index not in columns])
            estimate = estimator_of(data).fit(smaller) if columns else estimated(self.data)
            return estimate.statistics["log_likelihood"] or 0.0, len(estimate.kept)

        gains, df = np.array(
            [np.subtract(without(left_out[name]), without(left_out[name] + self.terms[name])) for name in self.terms]
        ).T
        statistics = np.where(df > 0, np.maximum(2 * gains, 0), np.nan)
        p_values = [f_p_value(statistic / degrees, degrees, math.inf) for statistic, degrees in zip(statistics, df)]
        return {"df": df, "statistic": statistics, "p_value": np.array(p_values)}
