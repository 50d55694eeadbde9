"""Reading a spec: YAML with positions, validation and parameters."""
