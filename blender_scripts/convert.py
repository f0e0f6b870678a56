"""FBX or .blend to GLB: what a render of the file would show, as plain meshes in metres."""

from pathlib import Path

import bpy
from mathutils import Matrix

from blender_scripts.messages import RefusedError, send_message


def convert(source: str, out: str) -> None:
    _open(Path(source))
    _show_as_rendered()
    copies = _evaluated_copies()
    if not copies:
        raise RefusedError("it has no visible mesh with faces. Check that its objects are not hidden from renders.")
    _keep_only(copies)
    for material in bpy.data.materials:
        _keep_colour(material)
    for image in bpy.data.images:
        if image.users and image.source == "FILE" and not image.packed_file and not image.size[0]:
            send_message("warning", f"The texture {image.filepath} is missing, so its colours are left out.")
    bpy.ops.export_scene.gltf(filepath=out, export_format="GLB", export_animations=False, use_active_scene=True)


def _open(source: Path) -> None:
    try:
        if source.suffix.lower() == ".blend":
            bpy.ops.wm.open_mainfile(filepath=str(source), load_ui=False, use_scripts=False)
        else:
            bpy.ops.wm.read_factory_settings(use_empty=True)
            # Only the newer importer, which is built in from 4.5, reads FBX that is written as text.
            importer = bpy.ops.wm.fbx_import if bpy.app.version >= (4, 5) else bpy.ops.import_scene.fbx
            importer(filepath=str(source), use_anim=False)
    except RuntimeError as error:
        cause = str(error).strip().splitlines()[-1].removeprefix("Error: ").rstrip(".")
        remedy = "Export it again, or try another version of Blender"
        if cause.startswith("ASCII FBX"):
            cause = "it is FBX written as text"
            remedy = "Export it as binary FBX, or install Blender 4.5 or later"
        elif cause.endswith("not a blend file"):
            cause = "it is damaged, or was saved by Blender 5 or later"
            remedy = "Export it as GLB, or update Blender"
        raise RefusedError(f"Blender {bpy.app.version_string} cannot read it ({cause}). {remedy}.") from None
    for library in bpy.data.libraries:
        # Blender 3 cannot say whether a single linked thing is missing.
        lost = any(getattr(block, "is_missing", False) for block in library.users_id)
        if lost or not (library.packed_file or Path(bpy.path.abspath(library.filepath)).exists()):
            raise RefusedError(f"it links to {library.filepath}, which is missing or has changed. Put that file back.")


def _show_as_rendered() -> None:
    """Give the viewport the settings of a render, as a script can evaluate only the viewport's scene."""
    for item in (*bpy.data.collections, *bpy.data.objects):
        item.hide_viewport = item.hide_render
    for item in bpy.data.objects:
        for modifier in item.modifiers:
            modifier.show_viewport = modifier.show_render
            if modifier.type in ("SUBSURF", "MULTIRES"):
                modifier.levels = modifier.render_levels
    layers = [bpy.context.view_layer.layer_collection]
    for layer in layers:
        layer.hide_viewport = False
        layers.extend(layer.children)
    for item in bpy.context.view_layer.objects:
        item.hide_set(False)


def _evaluated_copies() -> list[tuple[str, bpy.types.Mesh]]:
    """Each visible object and instance as a mesh of its own, with its modifiers, pose and place worked in."""
    units = bpy.context.scene.unit_settings
    to_metres = Matrix.Scale(1.0 if units.system == "NONE" else units.scale_length, 4)
    copies = []
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        item = instance.object
        # A curve or a text comes a second time, as an instance of its mesh.
        if item.type != "MESH" or not instance.show_self or not item.data.polygons:
            continue
        mesh = item.data.copy()
        matrix = to_metres @ instance.matrix_world
        for index, slot in enumerate(item.material_slots):
            mesh.materials[index] = slot.material.original if slot.material else None
        mesh.transform(matrix)
        if matrix.is_negative:
            mesh.flip_normals()
        copies.append((item.name, mesh))
    return copies


def _keep_only(copies: list[tuple[str, bpy.types.Mesh]]) -> None:
    bpy.data.batch_remove(list(bpy.data.objects))
    for name, mesh in copies:
        bpy.context.scene.collection.objects.link(bpy.data.objects.new(name, mesh))


def _keep_colour(material: bpy.types.Material) -> None:
    """Move the colour of any other shader to a Principled one, which is all that the exporter reads."""
    tree = material.node_tree
    if tree is None or any(node.type in ("BSDF_PRINCIPLED", "GROUP") for node in tree.nodes):
        return
    output = tree.get_output_node("ALL")
    colours = [node.inputs["Color"] for node in tree.nodes if node.type.startswith("BSDF") and "Color" in node.inputs]
    if output and colours:
        shader = tree.nodes.new("ShaderNodeBsdfPrincipled")
        shader.inputs["Base Color"].default_value = colours[0].default_value
        for link in colours[0].links:
            tree.links.new(link.from_socket, shader.inputs["Base Color"])
        tree.links.new(shader.outputs[0], output.inputs["Surface"])
