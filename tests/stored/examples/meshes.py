ground(8, 6)
place("my_statue", at=(2, 3), yaw=90)
place("my_statue", height=1.2, colour="#b08d57")
