// Asking for a new world, in words or with a picture.
import { isActive, JobStatus, phase, useJobs } from "../common/jobs.js";
import { go, keep, link, useKept } from "../common/memory.js";
import { address, post, useAction, useData } from "../common/server.js";
import { counted, Preview, Problem, sendOnEnter, submitting, Waiting } from "../common/widgets.js";
import { html, useState } from "../vendor/preact.js";

const EXAMPLES = [
  "a two-bedroom flat with a kitchen, a dining table and four chairs",
  "an office with a meeting room and six plants",
  "a warehouse with two forklifts",
  "a park with twelve trees and four benches",
  "a residential city block",
];

export function Start({ about, job }) {
  const { jobs, start } = useJobs();
  const others = jobs.filter((each) => each !== job && each.task.kind === "describe" && isActive(each));
  const [request, setRequest] = useKept("request", "");
  const [picture, setPicture] = useKept("picture", null);
  const [isOver, setOver] = useState(false);
  const [run, error, isSending] = useAction();
  const isBusy = isSending || isActive(job);

  const build = (example) => run(async () => {
    const { task } = await start({ kind: "describe", ...(example ? { request: example } : { request, picture }) });
    if (!example) keep("asked", task.draft);
    go("create", { draft: task.draft });
  });
  const take = (file) => file && run(async () => setPicture((await post("picture", file)).id));
  const dropping = {
    onDragOver: (event) => (event.preventDefault(), setOver(true)),
    onDragLeave: () => setOver(false),
    onDrop: (event) => (event.preventDefault(), setOver(false), take(event.dataTransfer.files[0])),
    onPaste: (event) => take(event.clipboardData.files[0]),
  };

  return html`
    <main class="page" ...${dropping}>
      <form class="start" onSubmit=${submitting(() => isBusy || build())}>
        <h1>Describe a world</h1>
        <p class="faint">simgen writes a program for it, builds it and checks it. You can then change it, walk in it and train in it.</p>
        <div class=${`asking ${isOver ? "over" : ""}`}>
          <textarea aria-label="Request" autofocus rows="3" maxlength="4000" placeholder="a small flat with a sofa, a desk and two plants"
            value=${request} onInput=${(event) => setRequest(event.target.value)} onKeyDown=${sendOnEnter} />
          <div class="row">
            ${picture && html`
              <img class="attached" alt="Your picture" src=${address("picture", { id: picture })} />
              <button type="button" onClick=${() => setPicture(null)}>Remove</button>`}
            <label class="button">
              ${picture ? "Choose another" : about.model ? "Add or drop a picture" : "Add or drop a floor plan"}
              <input class="unseen" type="file" accept="image/*" onChange=${({ target }) => (take(target.files[0]), (target.value = ""))} />
            </label>
            <button class="primary end" disabled=${isBusy}>Build</button>
          </div>
        </div>
        <${Problem} text=${error} />
        <${JobStatus} job=${job} />
        ${others.map(({ task, title }) => html`<${Waiting}><a href=${link("create", { draft: task.draft })}>${title}</a><//>`)}
        <div class="examples">
          <span class="faint">Or try</span>
          ${EXAMPLES.map((words) => html`<button type="button" disabled=${isBusy} onClick=${() => build(words)}>${words}</button>`)}
        </div>
        <p class="faint">
          ${about.model
            ? `The coder is ${about.model}.`
            : "The coder is offline and rule-based: it reads places, counts, sizes and simple relations. For more, start Studio with --model."}
          ${about.critic && ` The critic is ${about.critic}.`}
        </p>
      </form>
      <${Drafts} latest=${phase(jobs[0])} />
    </main>`;
}

function Drafts({ latest }) {
  const [deleted, setDeleted] = useState();
  const { data: drafts } = useData("drafts", {}, { also: `${deleted} ${latest}` });
  const [run, error] = useAction();
  function remove({ id, about = "this draft" }) {
    if (!confirm(`Delete every version of "${about}"? Packs that were saved from it stay.`)) return;
    run(() => post("delete-draft", { id }).then(() => setDeleted(id)));
  }
  return drafts?.length > 0 && html`
    <h2>Your drafts</h2>
    <${Problem} text=${error} />
    <ul class="cards" aria-label="Drafts">
      ${drafts.map((draft) => html`
        <li key=${draft.id} class="card">
          <a href=${link("create", { draft: draft.id })}>
            <${Preview} place=${{ draft: draft.id, world: draft.versions }} hash=${draft.hash} />
            <b class="clipped">${draft.about || "From a picture"}</b>
          </a>
          <div class="row faint">
            ${draft.versions && counted(draft.versions, "version")}
            ${draft.partial && html`<span class="badge partial">Partial</span>`}
            <button type="button" class="plain end" onClick=${() => remove(draft)}>Delete</button>
          </div>
        </li>`)}
    </ul>`;
}
