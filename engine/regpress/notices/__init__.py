"""What regpress tells its user: faults, warnings, and the limits past which it refuses."""
