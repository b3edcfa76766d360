"""Tables, post formats and model files."""
