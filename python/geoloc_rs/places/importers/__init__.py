"""Public lists of places, as gazetteers. `build.build` reads any mix of them."""
