"""Anyone's function core, as it is: its files, its ports, its timing, and its error against numpy."""
