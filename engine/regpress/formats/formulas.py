from regpress.document.formulas import as_spans as as_spans
from regpress.document.formulas import check_formulas as check_formulas
