"""The stages of the `recommend` pipeline."""
