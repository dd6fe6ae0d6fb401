"""The gate between writing a table and publishing it."""
