"""The second paper's linkers: its own rules, GiNZA as the finder, and links that a user gives."""
