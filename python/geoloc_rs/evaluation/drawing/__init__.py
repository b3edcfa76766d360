"""What the maps, the plots and the report are drawn with."""
