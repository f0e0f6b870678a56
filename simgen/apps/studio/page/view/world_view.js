// A world in 3D, with its overlays and the buttons for them.
import { keep, recall, useKept } from "../common/memory.js";
import { useData } from "../common/server.js";
import { counted, number, Preview, Problem, Toggle, Waiting } from "../common/widgets.js";
import { html, useEffect, useLayoutEffect, useRef, useState } from "../vendor/preact.js";
import { area, COLOURS, disc, group, highlights, lines, readScenery } from "./shapes.js";
import { Viewer } from "./viewer.js";

export const Key = ({ colour, children }) => html`<span class="key"><i style=${{ background: colour }} />${children}</span>`;

/**
 * The camera stays where it is from one world to the next of a `series`, if they are of a size.
 * `onReady` is given the viewer whenever it has a new world. `tools` join the buttons, and `children` the caption.
 */
export function WorldView({ place, hash, series, highlight, lineNow, onPick, onReady, tools, children }) {
  const [shown, setShown] = useKept("overlays", {});
  const scenery = useData("scenery", { ...place, cut: !shown.walls }, { also: hash });
  const overlays = useData("overlays", shown.free || shown.episodes ? place : null, { also: hash });
  const [parent, latest] = [useRef(), useRef({})];
  const [viewer, setViewer] = useState();
  const [fault, setFault] = useState();
  const [found, setFound] = useState([]);
  const [, redraw] = useState();
  latest.current.onPick = onPick;

  const remember = (pose) => keep("camera", { of: latest.current.framed, pose });
  function frameAll(isOverhead) {
    viewer.frameAll(isOverhead);
    remember(viewer.pose);
  }

  useLayoutEffect(() => {
    try {
      const made = new Viewer(parent.current, { onPick: (item) => latest.current.onPick?.(item), onMove: remember });
      setViewer(made);
      return () => made.close();
    } catch (error) {
      setFault(`This browser cannot draw in 3D, so here is a picture. Switch WebGL on to orbit it. (${error.message})`);
    }
  }, []);

  useEffect(() => {
    if (!viewer || !scenery.data) return;
    viewer.show(readScenery(scenery.data));
    const framed = `${series} ${viewer.scenery.bounds}`;
    const camera = recall("camera", {});
    if (framed !== latest.current.framed) {
      if (camera.of === framed) viewer.pose = camera.pose;
      else viewer.frameAll();
    }
    latest.current.framed = framed;
    onReady?.(viewer);
    redraw({});
  }, [viewer, scenery.data]);

  useEffect(() => {
    if (!viewer?.scenery) return;
    const { marks, found: marked = [] } = highlight && scenery.data ? highlights(viewer.scenery, highlight) : {};
    viewer.set("highlight", marks);
    if (marks && highlight.approach) viewer.approach("highlight");
    setFound(marked);
  }, [viewer, scenery.data, JSON.stringify(highlight)]);

  useEffect(() => {
    const { data } = overlays;
    viewer?.set("free", data && shown.free && group([area(data.free, COLOURS.free), area(data.cut_off, COLOURS.cutOff)]));
    viewer?.set("episodes", data && shown.episodes && episodes(data.episodes, viewer.scenery?.bounds));
  }, [viewer, overlays.data, scenery.data, shown.free, shown.episodes]);

  const toggle = (name, label) =>
    html`<${Toggle} isOn=${Boolean(shown[name])} onChange=${(isOn) => setShown({ ...shown, [name]: isOn })}>${label}<//>`;
  const isLoading = Boolean(scenery.isLoading || overlays.isLoading);
  const [x0, y0, x1, y1] = viewer?.scenery?.bounds ?? [];
  return html`
    <section class="view" aria-label="3D view" aria-busy=${isLoading}>
      <div class="canvas" ref=${parent} hidden=${Boolean(scenery.error)} />
      ${fault && html`<${Preview} place=${place} hash=${hash} />`}
      ${viewer?.scenery && html`
        <div class="tools">
          ${toggle("free", "Free space")}${toggle("episodes", "Episodes")}${toggle("walls", "Full walls")}
          <button type="button" onClick=${() => frameAll(true)}>From above</button>
          <button type="button" onClick=${() => frameAll(false)}>Reset view</button>
          ${tools}
        </div>`}
      <div class="caption">
        <${Problem} text=${fault ?? scenery.error ?? overlays.error} />
        ${isLoading && html`<${Waiting}>Loading<//>`}
        ${found.length > 0 && html`<p class="marked"><${Key} colour=${COLOURS.mark}>${found.map((each) => described(each.id, found.length < 3 && lineNow(each.line))).join("; ")}<//></p>`}
        ${overlays.data && html`
          <p>
            ${shown.free && html`<${Key} colour=${COLOURS.free}>where the body's centre can go<//><${Key} colour=${COLOURS.cutOff}>cut off<//>`}
            ${shown.episodes && html`<${Key} colour=${COLOURS.route}>starts and shortest paths<//><${Key} colour=${COLOURS.goal}>goals<//>`}
          </p>`}
        ${children}
        ${viewer?.scenery && !scenery.error && html`
          <p class="faint">
            ${number(x1 - x0, 1)} × ${number(y1 - y0, 1)} m, ${counted(viewer.scenery.objects.length, "object")}.
            ${" "}Drag to orbit, right-drag to pan, scroll to zoom.
          </p>`}
      </div>
    </section>`;
}

const described = (id, line) => (line ? `${id}, from line ${line}` : id);

function episodes(all, [x0, y0, x1, y1] = [0, 0, 10, 10]) {
  const radius = Math.hypot(x1 - x0, y1 - y0) / 160;
  const ends = all.flatMap(({ start, goal }) => [disc(start, radius, COLOURS.route), disc(goal, radius, COLOURS.goal)]);
  return group([lines(all.map((each) => each.route), COLOURS.route, 2), ...ends]);
}
