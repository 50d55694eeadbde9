"""Linear algebra that the estimators share."""
