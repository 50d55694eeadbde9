"""The five sections of a spec, which all follow `base.Section`."""

from typing import Any

from regpress.pipeline.sections.analyses import ANALYSES
from regpress.pipeline.sections.base import Section
from regpress.pipeline.sections.data import DATA
from regpress.pipeline.sections.figures import FIGURES
from regpress.pipeline.sections.models import MODELS
from regpress.pipeline.sections.tables import TABLES

__all__ = ["ANALYSES", "DATA", "FIGURES", "MODELS", "SECTIONS", "TABLES"]

SECTIONS: dict[str, Section[Any, Any]] = {section.key: section for section in (DATA, MODELS, ANALYSES, TABLES, FIGURES)}
