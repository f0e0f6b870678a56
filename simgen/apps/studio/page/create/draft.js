// Working on a draft: its versions, one of them in 3D, and that one's checks, code and parameters.
import { Editor } from "../common/editor.js";
import { useInspecting } from "../common/inspecting.js";
import { isActive, useJobs } from "../common/jobs.js";
import { lineMapping } from "../common/lines.js";
import { go, keep, link, recall, useKept } from "../common/memory.js";
import { Report, verdictOf } from "../common/report.js";
import { useAction } from "../common/server.js";
import { Problem } from "../common/widgets.js";
import { html, useEffect, useMemo } from "../vendor/preact.js";
import { WorldView } from "../view/world_view.js";
import { History } from "./history.js";
import { Parameters, useTuning } from "./parameters.js";
import { Saving } from "./saving.js";

const codeOf = (draft, number) => `code ${draft} ${number}`;

/** The address names a `version`. Once there is one `after` that number, the latest is shown in its place. */
export function Draft({ versions, damage, last_job: lastJob, job, route }) {
  const { draft } = route;
  const latest = versions.at(-1);
  const isAnswered = latest.number > Number(route.after);
  const version = (!isAnswered && versions.find((each) => each.number === Number(route.version))) || latest;
  const place = { draft, world: version.number };
  const { start } = useJobs();
  const [run, error, isSending] = useAction();
  const [tab, setTab] = useKept("tab", "code");
  const [code, setCode] = useKept(codeOf(draft, version.number), version.program);
  const lineNow = useMemo(() => lineMapping(version.program, code), [version.program, code]);
  const inspecting = useInspecting(`${draft} ${version.number}`, version.report, lineNow);
  // A job counts until all of its versions have come.
  const isBusy = Boolean(isSending || (job && job.id !== lastJob));
  const verdict = verdictOf(version.report);

  const isEdited = code !== version.program;
  const stay = () => location.replace(link("create", { draft, version: version.number }));

  useEffect(() => {
    // What was typed is forgotten only once it is safe in a version.
    if (recall(codeOf(draft, latest.parent)) === latest.program) keep(codeOf(draft, latest.parent), null);
    if (recall("asked") === draft && latest.report.ok) ["asked", "request", "picture"].forEach((name) => keep(name, null));
  }, [latest.number]);
  // Once the answer is there, the address names it, so that Back leads to the version before.
  const isSettled = "after" in route && !isActive(job) && (isAnswered ? latest.report.ok : job?.status !== "done");
  useEffect(() => void (isSettled && stay()), [isSettled]);

  const revise = (task) => run(async () => {
    const { task: { version: base } } = await start({ draft, version: version.number, ...task });
    go("create", { draft, version: base, after: latest.number });
  });
  const tuning = useTuning(draft, versions, version, isBusy, revise);
  const runCode = () => isEdited && !isBusy && revise({ kind: "rewrite", program: code });
  function type(text) {
    setCode(text === version.program ? null : text);
    // A round that arrives must not take the editor away.
    if (text !== version.program) stay();
  }
  const hindrance = !version.hash ? "Mend the code first" : isEdited && "Run or revert your code first";
  const isAbout = job?.status !== "failed" || [undefined, version.number, version.parent].includes(job.task.version);
  const tabButton = (name, label) =>
    html`<button type="button" role="tab" aria-selected=${tab === name} onClick=${() => setTab(name)}>${label}</button>`;

  return html`
    <main class="draft">
      <${History} draft=${draft} versions=${versions} chosen=${version} job=${isAbout ? job : undefined} isBusy=${isBusy} revise=${revise}
        hindrance=${hindrance} hasUnrunCode=${(number) => recall(codeOf(draft, number)) !== undefined}>
        <${Problem} text=${error ?? damage[0]} />
      <//>
      ${version.hash
        ? html`<${WorldView} place=${place} hash=${version.hash} series=${draft} ...${inspecting.view} />`
        : html`<section class="view empty"><p>This program built no world. The findings say why.</p></section>`}
      <aside class="inspector">
        <div class="row">
          <h2>Version ${version.number}</h2>
          <span class=${`badge ${verdict.look}`}>${verdict.label}</span>
          ${version.report.ok && html`
            <a class="button end" href=${link("play", place)}>Walk in it</a>
            <button type="button" class="primary" popovertarget="saving" disabled=${isEdited} title=${hindrance || null}>Save as a pack</button>`}
        </div>
        <${Saving} draft=${draft} version=${version} words=${versions[0].words} />
        <div class="verdict">
          <${Report} ...${inspecting.report} />
          ${version.notes.length > 0 && html`<div class="note">${version.notes.map((note) => html`<p>${note}</p>`)}</div>`}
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
              onChange=${type} />`
          : isEdited
            ? html`<p class="note">You have changed the code. Run or revert it first.</p>`
            : html`<${Parameters} parameters=${version.parameters} ...${tuning} />`}
      </aside>
    </main>`;
}
