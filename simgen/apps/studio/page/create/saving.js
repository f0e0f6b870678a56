// Saving a version as a pack.
import { isActive, JobStatus, phase, useJobs } from "../common/jobs.js";
import { link, useKept } from "../common/memory.js";
import { useAction, useData } from "../common/server.js";
import { counted, Field, freeName, Problem, submitting } from "../common/widgets.js";
import { html, useRef } from "../vendor/preact.js";

export function Saving({ draft, version, words }) {
  const { jobs, start } = useJobs();
  const job = jobs.find(({ task }) => task.kind === "save" && task.draft === draft && task.version === version.number);
  const { data: packs } = useData("packs", {}, { also: phase(job) });
  const [name, setName] = useKept(`pack ${draft}`, freeName(words, "packs", packs?.map((pack) => pack.name)));
  const [count, setCount] = useKept("count", "20");
  const [run, error, isSending] = useAction();
  const form = useRef();
  const save = () => run(async () => {
    await start({ kind: "save", draft, version: version.number, name: name.trim(), count: Number(count) });
    form.current.hidePopover();
    setName(null);
  });

  return html`
    <form id="saving" popover="auto" ref=${form} onSubmit=${submitting(save)}>
      <h2>Save version ${version.number} as a pack</h2>
      <p class="faint">This world comes first. The others come from the same program with other seeds, and each must pass the checks.</p>
      <${Field} label="Name"><input required value=${name} onInput=${(event) => setName(event.target.value)} /><//>
      <${Field} label="Worlds"><input required type="number" min="1" max="100000" value=${count} onInput=${(event) => setCount(event.target.value)} /><//>
      <${Problem} text=${error} />
      <button class="primary" disabled=${isSending || isActive(job)}>Save</button>
    </form>
    ${job?.status === "stopped" && html`<p class="note">Saving was stopped, so there is no ${job.target}.</p>`}
    ${job?.status === "done" && html`
      <p class="saved">
        Saved ${counted(job.task.count, "world")} as ${job.target}.${" "}
        <a href=${link("browse", { pack: job.target })}>Browse them</a> or <a href=${link("train", { pack: job.target })}>train on them</a>.
      </p>`}
    <${JobStatus} job=${job} shown=${version.report.findings.map((each) => each.message)} />`;
}
