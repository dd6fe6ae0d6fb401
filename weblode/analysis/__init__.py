"""Questions about what is published: SQL, frames, explanations and audiences."""
