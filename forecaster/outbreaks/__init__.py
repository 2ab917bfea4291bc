"""Disease models learned from a farm's scouting records and the weather before them."""
