from weblode.catalog.declarations import Stage

STAGES: tuple[Stage, ...] = ()
