"""How the targets of each section of a spec are computed, cached and written."""

from typing import Any

from regpress.pipeline.handlers.analyses import AnalysisHandler
from regpress.pipeline.handlers.base import Handler
from regpress.pipeline.handlers.data import DatasetHandler
from regpress.pipeline.handlers.figures import FigureHandler
from regpress.pipeline.handlers.models import ModelHandler
from regpress.pipeline.handlers.tables import TableHandler
from regpress.pipeline.plan.sections import ANALYSES, DATA, FIGURES, MODELS, TABLES, Section

HANDLERS: dict[Section[Any, Any], Handler[Any, Any]] = {
    DATA: DatasetHandler(),
    MODELS: ModelHandler(),
    ANALYSES: AnalysisHandler(),
    TABLES: TableHandler(),
    FIGURES: FigureHandler(),
}
