// The catalogue of assets.
import { useKept } from "../common/memory.js";
import { address, useData } from "../common/server.js";
import { counted, number, Problem } from "../common/widgets.js";
import { html } from "../vendor/preact.js";

export function Assets() {
  const [word, setWord] = useKept("asset", "");
  const { data: found, error } = useData("assets", { search: word }, { keep: true });
  return html`
    <div class="row">
      <input type="search" aria-label="Search" maxlength="200" placeholder="Search" value=${word} onInput=${(event) => setWord(event.target.value)} />
      ${found && html`<p class="faint">${counted(found.length, "asset")}. Name one in a request, or in code as place("name"). simgen assets add takes your own meshes.</p>`}
    </div>
    <${Problem} text=${error} />
    <ul class="cards small" aria-label="Assets">
      ${found?.map(({ name, size, mass, synonyms, origin }) => html`
        <li key=${name} class="card" title=${[`${number(mass, mass < 10 ? 1 : 0)} kg`, ...synonyms].join(", ")}>
          <img class="preview" loading="lazy" alt="" src=${address("portrait", { name })} />
          <b class="clipped">${name}</b>
          <small class="faint">
            ${size.map((side) => number(side, side < 10 ? 2 : 0)).join(" × ")} m${origin !== "built-in" && ", yours"}
          </small>
        </li>`)}
    </ul>`;
}
