"""Tables that describe data."""
