"""From the whole archive to a search of its stories."""
