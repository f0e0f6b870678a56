"""The calls of the scene language, as methods that validate their arguments and update a `SceneSpec`.

Their arguments are typed `object` because they come from untrusted code. The docstring of each call is its entry in
the language reference that users and models read, and its example is a whole program, which the tests run.
"""
