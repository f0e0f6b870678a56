place("crate")
ground(12, 9)
place("barrel", count=3)
