// Working on a draft: its versions, one of them in 3D, and that one's checks, code and parameters.
import { Editor } from "../common/editor.js";
import { useInspecting } from "../common/inspecting.js";
import { isActive, useJobs } from "../common/jobs.js";
import { go, keep, link, recall, useKept } from "../common/memory.js";
import { Report } from "../common/report.js";
import { useAction } from "../common/server.js";
import { Problem } from "../common/widgets.js";
import { html, useEffect } from "../vendor/preact.js";
import { WorldView } from "../view/world_view.js";
import { History } from "./history.js";
import { Parameters } from "./parameters.js";
import { Saving } from "./saving.js";

const codeOf = (draft, number) => `code ${draft} ${number}`;

/** The address names a `version`. Once there is one `after` that number, the latest is shown in its place. */
export function Draft({ versions, job, route }) {
  const { draft } = route;
  const latest = versions.at(-1);
  const isAnswered = latest.number > Number(route.after);
  const version = (!isAnswered && versions.find((each) => each.number === Number(route.version))) || latest;
  const place = { draft, world: version.number };
  const { start } = useJobs();
  const [run, error, isSending] = useAction();
  const [tab, setTab] = useKept("tab", "code");
  const [code, setCode] = useKept(codeOf(draft, version.number), version.program);
  const inspecting = useInspecting(`${draft} ${version.number}`, version.report);
  const isAwaited = "after" in route && !isAnswered && job?.status === "done";
  const isBusy = Boolean(isSending || isActive(job) || isAwaited);

  useEffect(() => {
    // What was typed is forgotten only once it is safe in a version.
    if (recall(codeOf(draft, latest.parent)) === latest.program) keep(codeOf(draft, latest.parent), null);
    if (recall("request", "").trim() === versions[0].words && !isActive(job)) ["request", "picture"].forEach((name) => keep(name, null));
  }, [latest.number, isActive(job)]);

  const revise = (task) => run(async () => {
    await start({ ...task, draft, version: version.number });
    go("create", { draft, version: version.number, after: latest.number });
  });
  const isEdited = code !== version.program;
  const runCode = () => isEdited && !isBusy && revise({ kind: "rewrite", program: code });
  const tabButton = (name, label) =>
    html`<button type="button" role="tab" aria-selected=${tab === name} onClick=${() => setTab(name)}>${label}</button>`;

  return html`
    <main class="draft">
      <${History} draft=${draft} versions=${versions} chosen=${version} job=${job} isBusy=${isBusy} revise=${revise}>
        <${Problem} text=${error} />
      <//>
      ${version.hash
        ? html`<${WorldView} place=${place} hash=${version.hash} series=${draft} ...${inspecting.view} />`
        : html`<section class="view empty"><p>This program built no world. The findings say why.</p></section>`}
      <aside class="inspector">
        <div class="row">
          <h2>Version ${version.number}</h2>
          <span class=${`badge ${version.report.ok ? "good" : "bad"}`}>${version.report.ok ? "Valid" : "Rejected"}</span>
          ${version.report.ok && html`
            <a class="button end" href=${link("play", place)}>Walk in it</a>
            <button type="button" class="primary" popovertarget="saving">Save as a pack</button>`}
        </div>
        <${Saving} draft=${draft} version=${version} words=${versions[0].words} />
        <div class="verdict">
          <${Report} ...${inspecting.report} />
          ${version.notes.map((note) => html`<p class="note">${note}</p>`)}
        </div>
        <div class="tabs" role="tablist">
          ${tabButton("code", "Code")}${tabButton("parameters", "Parameters and seed")}
          ${tab === "code" && html`
            <span class="end">
              ${isEdited && html`<button type="button" class="plain" onClick=${() => setCode(null)}>Revert</button>`}
              <button type="button" title="Ctrl-Enter" disabled=${!isEdited || isBusy} onClick=${runCode}>Run</button>
            </span>`}
        </div>
        ${tab === "code"
          ? html`<${Editor} key=${version.number} text=${code} onRun=${runCode} ...${inspecting.code}
              onChange=${(text) => setCode(text === version.program ? null : text)} />`
          : html`<${Parameters} version=${version} isBusy=${isBusy} revise=${revise} />`}
      </aside>
    </main>`;
}
