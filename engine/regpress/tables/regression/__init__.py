"""Tables of fitted models."""
