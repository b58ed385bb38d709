"""The name of the original's compiled half, from which some programs import its enums."""
