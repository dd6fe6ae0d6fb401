"""From links to the shape of the archived web."""
