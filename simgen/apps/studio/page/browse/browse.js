// The Browse screen: the workspace's packs, the assets and the skills.
import { link } from "../common/memory.js";
import { useData } from "../common/server.js";
import { counted, number, Preview, Problem, Waiting } from "../common/widgets.js";
import { html } from "../vendor/preact.js";
import { Assets } from "./assets.js";
import { Pack } from "./pack.js";
import { Skills } from "./skills.js";

const SHELVES = { packs: ["Packs", Packs], assets: ["Assets", Assets], skills: ["Skills", Skills] };

export function Browse({ route }) {
  if (route.pack) return html`<${Pack} key=${route.pack} pack=${route.pack} world=${Number(route.world ?? 0)} />`;
  const shelf = Object.hasOwn(SHELVES, route.shelf) ? route.shelf : "packs";
  return html`
    <main class="page">
      <nav class="tabs" aria-label="Shelves">
        ${Object.entries(SHELVES).map(([name, [label]]) => html`
          <a href=${link("browse", { shelf: name })} aria-current=${name === shelf && "page"}>${label}</a>`)}
      </nav>
      <${SHELVES[shelf][1]} route=${route} />
    </main>`;
}

function Packs() {
  const { data: packs, error, isLoading } = useData("packs", {}, { every: 3000 });
  return html`
    <p class="faint">The packs in the workspace, newest first. Save one under <a href="#create">Create</a>, or make one with simgen generate, build or import.</p>
    <${Problem} text=${error} />
    ${isLoading && html`<${Waiting}>Looking for packs<//>`}
    <ul class="cards" aria-label="Packs">
      ${packs?.map(({ name, first, worlds, missing, partial, zipped, error: fault }) => html`
        <li key=${name} class="card">
          <a href=${link("browse", { pack: name })}>
            <${Preview} place=${{ pack: name }} hash=${first?.hash} />
            <b class="clipped">${name}</b>
            ${first && html`<span class="faint clipped">${counted(worlds, "world")}${missing > 0 && ", incomplete"}${partial > 0 && html`, <span class="partial">${number(partial)} partial</span>`}${first.about && `: ${first.about}`}</span>`}
            ${zipped && html`<span class="faint">A zip file</span>`}
            <${Problem} text=${fault} />
          </a>
        </li>`)}
    </ul>`;
}
