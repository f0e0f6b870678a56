"""The scene language and its solver, which turn a scene program into an unchecked `World`.

1. `sandbox.run_program` runs the program in an isolated interpreter, and passes each scene call to `language`.
2. The scene calls in `calls/` validate their arguments and build a `spec.SceneSpec`. Most only add a spec to it.
   The calls in `calls/land.py` also compute their geometry. The calls in `calls/changes.py` run step 3 on the program
   so far, and then edit the result with `incremental/`.
3. `assemble.solve` lays out the rooms, doors and walls with `floor_plan/`, and places the objects with `solver/`.
4. `assemble.assemble` adds floors and colours from `appearance` and returns the `World`, which `simgen.checks` checks.

On an imported map, `base_map.assemble_on_base` takes the place of steps 3 and 4. `assets/` has the things that a
program can place, and `reference` generates the language's documentation.
"""
