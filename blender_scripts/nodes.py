"""Shader node trees written as expressions."""

import bpy

Socket = bpy.types.NodeSocket
Value = Socket | float | tuple[float, ...]


class Nodes:
    """A builder for the node tree of a material or a sky. Each input is a constant or another node's output."""

    def __init__(self, owner: bpy.types.Material | bpy.types.World) -> None:
        if owner.node_tree is None:
            owner.use_nodes = True
        self._tree = owner.node_tree
        self._tree.nodes.clear()

    def add(self, kind: str, inputs: dict[str | int, Value] | None = None, **settings: object) -> bpy.types.Node:
        node = self._tree.nodes.new(f"ShaderNode{kind}")
        for name, setting in settings.items():
            setattr(node, name, setting)
        for key, value in (inputs or {}).items():
            if isinstance(value, Socket):
                self._tree.links.new(value, node.inputs[key])
            else:
                node.inputs[key].default_value = value
        return node

    def out(self, kind: str, inputs: dict[str | int, Value] | None = None, **settings: object) -> Socket:
        """The first output of a new node."""
        return self.add(kind, inputs, **settings).outputs[0]

    def math(self, operation: str, *values: Value) -> Socket:
        return self.out("Math", dict(enumerate(values)), operation=operation)

    def stretch(self, vector: Socket, by: Value) -> Socket:
        return self.out("VectorMath", {0: vector, 1: by}, operation="MULTIPLY")

    def remap(self, value: Socket, before: tuple[float, float], after: tuple[float, float]) -> Socket:
        return self.out("MapRange", dict(enumerate((value, *before, *after))))

    def mix(self, fraction: Value, first: Value, second: Value, blend: str = "MIX") -> Socket:
        return self.out("MixRGB", {0: fraction, 1: first, 2: second}, blend_type=blend)

    def mix_shaders(self, fraction: Value, first: Socket, second: Socket) -> Socket:
        return self.out("MixShader", {0: fraction, 1: first, 2: second})

    def scene_value(self, name: str) -> Socket:
        """A custom property of the scene that is being rendered."""
        return self.add("Attribute", attribute_type="VIEW_LAYER", attribute_name=name).outputs["Fac"]

    def finish(self, kind: str, surface: Socket) -> None:
        """Send `surface` to an output node, and lay the tree out in columns for whoever opens the file."""
        depths = {self.add(kind, {"Surface": surface}).name: 0}
        # A node is always made after those that feed it, so one pass backwards finds every depth.
        for link in reversed(list(self._tree.links)):
            source = link.from_node.name
            depths[source] = max(depths.get(source, 0), depths.get(link.to_node.name, 0) + 1)
        rows: dict[int, int] = {}
        for name, depth in depths.items():
            rows[depth] = rows.get(depth, -1) + 1
            self._tree.nodes[name].location = (-300 * depth, -320 * rows[depth])
