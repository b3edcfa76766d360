"""Place names: the gazetteer, and the linker that finds and weighs them."""
