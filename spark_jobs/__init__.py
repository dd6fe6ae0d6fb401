"""The stages of every pipeline, as Spark jobs."""
