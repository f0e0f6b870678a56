// Writes one module for each library, with only what the page uses of it, and the licences of all that went in.
import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const OUT = "../simgen/apps/studio/page/vendor";
const EXPORTS = {
  preact: `
    import htm from "htm";
    import { h } from "preact";
    export const html = htm.bind(h);
    export { createContext, render } from "preact";
    export { useContext, useEffect, useErrorBoundary, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";`,
  three: `
    export {
      BoxGeometry, BufferAttribute, BufferGeometry, CircleGeometry, Color, ConeGeometry, CylinderGeometry,
      DirectionalLight, DoubleSide, EdgesGeometry, Group, HemisphereLight, MathUtils, Mesh, MeshBasicMaterial,
      MeshLambertMaterial, PerspectiveCamera, Raycaster, Scene, Sphere, Box3, Vector2, Vector3, WebGLRenderer,
    } from "three";
    export { OrbitControls } from "three/addons/controls/OrbitControls.js";
    export { LineMaterial } from "three/addons/lines/LineMaterial.js";
    export { LineSegments2 } from "three/addons/lines/LineSegments2.js";
    export { LineSegmentsGeometry } from "three/addons/lines/LineSegmentsGeometry.js";`,
  codemirror: `
    export { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
    export { pythonLanguage } from "@codemirror/lang-python";
    export { defaultHighlightStyle, indentUnit, syntaxHighlighting } from "@codemirror/language";
    export { EditorState, StateEffect, StateField } from "@codemirror/state";
    export { Decoration, EditorView, keymap, lineNumbers } from "@codemirror/view";`,
};

const packages = new Set();
for (const [name, contents] of Object.entries(EXPORTS)) {
  const { metafile } = await build({
    stdin: { contents, resolveDir: "." },
    outfile: `${OUT}/${name}.js`,
    banner: { js: "// Made by `make studio-libraries`. LICENCES.txt says of what." },
    bundle: true,
    format: "esm",
    legalComments: "none",
    metafile: true,
    minify: true,
  });
  for (const input of Object.keys(metafile.inputs)) packages.add(input.match(/node_modules\/((?:@[^/]+\/)?[^/]+)/)?.[1]);
}
const notices = [...packages].filter(Boolean).sort().map((name) => {
  const read = (file) => readFileSync(`node_modules/${name}/${file}`, "utf8");
  return `${name} ${JSON.parse(read("package.json")).version}\n\n${read("LICENSE").trim()}\n`;
});
writeFileSync(`${OUT}/LICENCES.txt`, notices.join(`\n${"-".repeat(80)}\n\n`));
