"""The parts of the built-in gazetteer, one module for each kind of entity."""
