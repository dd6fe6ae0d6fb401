"""From a log of who read what to each reader's interests."""
