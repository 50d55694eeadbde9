"""Draws figures in forked workers, from the results in memory. Figures take most of a long document's time."""

from contextlib import suppress

from regpress.figures.picture import Picture
from regpress.notices.faults import Fault
from regpress.pipeline.graph.graph import Computed, Graph
from regpress.pipeline.parallel.workers import Workers
from regpress.pipeline.plan.sections import FIGURES, AnyTarget

_MIN_FIGURES_FOR_WORKERS = 4


def draw_in_parallel(graph: Graph) -> None:
    """Draw the figures in parallel and store them in the graph. One that fails is reported when it is used."""
    workers = graph.shared.workers
    figures = graph.spec.targets(FIGURES)
    if len(figures) < _MIN_FIGURES_FOR_WORKERS or workers.jobs == 1 or not workers.can_fork():
        return
    to_draw = []
    for figure in figures:
        with suppress(Fault):
            if not graph.is_ready(figure):
                for need in graph.spec.with_needs([figure]):
                    if need.section != FIGURES:
                        graph.value(need)
                to_draw.append(figure)

    def attempt(figure: AnyTarget) -> Computed[Picture] | None:
        with suppress(Fault):
            return graph.compute(figure)
        return None

    pictures = Workers(workers.jobs, may_fork=True, forks_only=True).map(attempt, to_draw, "Figures")
    for figure, picture in zip(to_draw, pictures):
        if picture:
            graph.store(figure, picture)
