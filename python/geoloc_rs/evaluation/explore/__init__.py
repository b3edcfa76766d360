"""One HTML file in which a colleague can zoom to a place and read its texts."""
