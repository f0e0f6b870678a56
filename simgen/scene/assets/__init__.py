"""What programs can place: the catalogue of asset designs, and the tables of rooms, regions and palettes."""
