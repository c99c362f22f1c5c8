"""The geometry of a gas map, in the mine's own metres. Imported only when a map is drawn."""
