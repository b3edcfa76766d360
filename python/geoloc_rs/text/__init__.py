"""From raw text to features."""
