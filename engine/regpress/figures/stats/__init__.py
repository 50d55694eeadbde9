"""Stats: what is computed from a series's rows before it is drawn."""
