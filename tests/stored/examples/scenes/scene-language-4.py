furnish(room("living_room", area=26))
remove("coffee_table")
resize("sofa", width=1.8)
place("plant", near="sofa", count=2)
