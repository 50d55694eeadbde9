"""Reading a spec: YAML with positions, validation, parameters, and the text and error types."""
