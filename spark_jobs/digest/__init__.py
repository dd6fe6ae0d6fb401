"""From watched sites to the day's stories, entities and report."""
