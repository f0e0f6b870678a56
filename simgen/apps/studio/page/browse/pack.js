// One pack: its gallery, and one of its worlds in 3D.
import { Editor } from "../common/editor.js";
import { useInspecting } from "../common/inspecting.js";
import { useJobs } from "../common/jobs.js";
import { go, link } from "../common/memory.js";
import { Report } from "../common/report.js";
import { useAction, useData } from "../common/server.js";
import { counted, number, Preview, Problem, spaced, Waiting } from "../common/widgets.js";
import { html, useState } from "../vendor/preact.js";
import { WorldView } from "../view/world_view.js";

export function Pack({ pack, world }) {
  const { data, error } = useData("gallery", { pack, world }, { keep: true });
  const { start } = useJobs();
  const [run, refusal, isSending] = useAction();
  const [isAdopted, setAdopted] = useState(false);
  const inspecting = useInspecting(`${pack} ${data?.chosen.hash}`, data?.chosen.report);
  const back = html`<a href=${link("browse")}>← All packs</a>`;
  if (!data) return html`<main class="page">${back}${error ? html`<${Problem} text=${error} />` : html`<${Waiting}>Opening ${pack}<//>`}</main>`;

  const { cards, chosen, worlds, page } = data;
  const place = { pack, world: chosen.world };
  const [first, last] = [cards[0].world, cards.at(-1).world];
  const adopt = () => run(async () => {
    const { task } = await start({ kind: "adopt", place });
    setAdopted(true);
    go("create", { draft: task.draft });
  });
  const turn = (label, to) => html`<button type="button" disabled=${to < 0 || to >= worlds} onClick=${() => go("browse", { pack, world: to })}>${label}</button>`;
  return html`
    <main class="pack">
      <aside class="gallery">
        ${back}
        <div class="row"><h2 class="clipped">${pack}</h2><a class="button end" href=${link("train", { pack })}>Train</a></div>
        ${data.distinct < worlds && html`<p class="note">Only ${number(data.distinct)} of the ${number(worlds)} worlds differ.</p>`}
        <ul class="cards" aria-label="Worlds" key=${first}>
          ${cards.map((card) => html`
            <li key=${card.world} class="card" aria-current=${card.world === world}>
              <a href=${link("browse", { pack, world: card.world })}>
                <${Preview} place=${{ pack, world: card.world }} hash=${card.hash} />
                World ${card.world} ${card.unmet.length > 0 && html`<span class="badge partial" title=${card.unmet.join("\n")}>Partial</span>`}
              </a>
            </li>`)}
        </ul>
        <div class="row faint">
          ${worlds > page ? `${number(first)} to ${number(last)} of ${number(worlds)}` : counted(worlds, "world")}
          ${data.missing > 0 && `, and ${number(data.missing)} missing`}
          ${worlds > page && html`<span class="end">${turn("Back", first - page)} ${turn("Next", last + 1)}</span>`}
        </div>
      </aside>
      <${WorldView} place=${place} hash=${chosen.hash} series=${pack} ...${inspecting.view} />
      <aside class="inspector">
        <div class="row">
          <h2 class="clipped">World ${chosen.world}</h2>
          <span class="end">
            ${chosen.editable && html`<button type="button" disabled=${isSending || isAdopted} onClick=${adopt}>Edit a copy</button>`}${" "}
            <a class="button primary" href=${link("play", place)}>Walk in it</a>
          </span>
        </div>
        <${Problem} text=${refusal} />
        ${!chosen.error && html`<div class="verdict">
          ${chosen.about && html`<p><b>${chosen.about}</b></p>`}
          <p class="faint">
            ${chosen.program ? `Coder: ${chosen.coder}. Seed ${chosen.seed}. ` : "Imported. "}
            ${counted(chosen.episodes, "episode")}${chosen.difficulty && `: ${chosen.difficulty}`}.
          </p>
          <details><summary>Contents</summary>${Object.entries(chosen.contents).map(([name, count]) => `${count} ${spaced(name)}`).join(", ")}</details>
          <${Report} ...${inspecting.report} />
        </div>`}
        ${chosen.program && html`<${Editor} key=${chosen.hash} text=${chosen.program} ...${inspecting.code} />`}
      </aside>
    </main>`;
}
