"""The tables and stages of the `recommend` pipeline."""

from weblode.catalog.declarations import Stage

STAGES: tuple[Stage, ...] = ()
