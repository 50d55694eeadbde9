"""Work on other cores and other machines."""
