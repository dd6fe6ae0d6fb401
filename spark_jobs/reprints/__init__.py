"""Articles and their stories as functions of DataFrames, for any pipeline."""
