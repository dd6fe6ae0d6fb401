"""Weblode mines web pages and the logs of who read them."""
