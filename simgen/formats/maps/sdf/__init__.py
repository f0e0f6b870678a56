"""Reading Gazebo worlds and models in SDF. Only collision geometry is imported.

`resources` finds included files, `frames` resolves poses, `shapes` and `models` gather each model's geometry, `floor`
finds the height of the floor, and `world` makes the models into objects.
"""
