// The coder's library of skills.
import { Editor } from "../common/editor.js";
import { link } from "../common/memory.js";
import { useData } from "../common/server.js";
import { Problem } from "../common/widgets.js";
import { html } from "../vendor/preact.js";

export function Skills({ route }) {
  const { data: skills, error } = useData("skills");
  const chosen = skills?.find((skill) => skill.name === route.skill) ?? skills?.[0];
  return html`
    <p class="faint">A language model is shown the skills that bear on its request, and learns new ones from its repairs. Any program can call their code.</p>
    <${Problem} text=${error} />
    ${chosen && html`
      <div class="skills">
        <ul class="list" aria-label="Skills">
          ${skills.map((skill) => html`
            <li key=${skill.name} aria-current=${skill === chosen}>
              <a href=${link("browse", { shelf: "skills", skill: skill.name })}><b>${skill.name}</b><small class="faint">${skill.description}</small></a>
            </li>`)}
        </ul>
        <${Skill} key=${chosen.name} ...${chosen} />
      </div>`}`;
}

function Skill({ name, version, source, score, advice, request, example, code }) {
  const tally = ({ valid, rounds }) => `${valid} of ${rounds}`;
  return html`
    <article>
      <div class="row"><h2>${name}</h2><span class="badge">${source}, version ${version}</span></div>
      <p class="faint">
        ${score.shown.rounds ? `Valid rounds: ${tally(score.shown)} when it was shown, and ${tally(score.withheld)} when it was withheld.` : "It has no score yet."}
      </p>
      <${Problem} text=${score.retired && `Retired. ${score.retired}`} />
      <p class="advice">${advice}</p>
      <h3>Example${request && `: ${request}`}</h3>
      <${Editor} text=${example} />
      ${code && html`<h3>Code that programs can call</h3><${Editor} text=${code} />`}
    </article>`;
}
