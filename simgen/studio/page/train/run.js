// One run: its curves, and the worlds that its teacher asked for last.
import { isActive, JobStatus, useJobs } from "../common/jobs.js";
import { link } from "../common/memory.js";
import { useAction, useData } from "../common/server.js";
import { counted, number, Preview, Problem } from "../common/widgets.js";
import { html } from "../vendor/preact.js";
import { Chart } from "./chart.js";

const LOOKS = { training: "busy", starting: "busy", finished: "good", damaged: "bad", failed: "bad" };
const percent = (share) => `${number(100 * share)}%`;

export function Status({ status, job }) {
  const shown = status === "stopped" && job?.status === "failed" ? "failed" : status;
  return shown && html`<span class=${`badge ${LOOKS[shown] ?? ""}`}>${shown}</span>`;
}

/** It has no `status` while it has no folder. `job` is the last of Studio's that trained it. */
export function Run({ name, status, job }) {
  const { start } = useJobs();
  const { data: run, error } = useData("run", status ? { name } : null, { every: status === "training" && 700, also: status });
  const [act, refusal] = useAction();
  const resume = () => act(() => start({ ...job.task, resume: true }));
  const pack = run?.archive?.pack ?? job?.task.pack;
  const isOthers = status === "training" && !isActive(job);
  return html`
    <section class="run">
      <div class="row">
        <h1 class="clipped">${name}</h1>
        <${Status} status=${status} job=${job} />
        <span class="end">
          ${status === "stopped" && job && !isActive(job) && html`<button type="button" onClick=${resume}>Resume</button>`}${" "}
          ${run && html`<a class="button" href=${link("play", { run: name, pack })}>Watch it drive</a>`}
        </span>
      </div>
      ${run && html`<p class="faint" aria-label="Facts">${facts(run).join(" · ")}</p>`}
      ${isOthers && !job && html`<p class="faint">It was started from the command line, and Ctrl-C there stops it.</p>`}
      ${status === "stopped" && !job && html`<p class="faint">To go on, repeat its command with --resume.</p>`}
      ${!status && !isActive(job) && job?.status !== "failed" && html`
        <p class="faint">
          ${job && Date.now() / 1000 - job.ended < 3 ? "Loading" : "The workspace has no such run. One that is stopped in its first round is not kept."}
        </p>`}
      ${(isActive(job) || !isOthers) && html`<${JobStatus} job=${job} />`}
      <${Problem} text=${refusal ?? error} />
      ${run && html`<${Curves} run=${run} />`}
      ${run?.archive && html`<${Newest} ...${run.archive} />`}
    </section>`;
}

function facts({ task, senses, teacher, worlds, archive, steps, planned, seconds, steps_per_second: rate, level, status }) {
  return [
    `${task} from ${senses.join(", ") || "the goal alone"}`,
    teacher ? `teacher ${teacher}` : worlds > 0 && counted(worlds, "world"),
    archive && counted(archive.worlds, "world"),
    level !== null && `level ${level}`,
    planned && steps < planned ? `${number(steps)} of ${counted(planned, "step")}` : counted(steps, "step"),
    seconds !== null && `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`,
    status === "training" && rate && `${number(rate)} steps a second`,
  ].filter(Boolean);
}

function Curves({ run: { curves, steps, planned } }) {
  // The axis grows in round jumps, so that the start of a long run is more than a sliver.
  const round = [1, 2, 5, 10].map((each) => each * 10 ** Math.floor(Math.log10(steps || 1))).find((each) => each >= steps);
  const span = Math.max(steps, Math.min(round, planned ?? round));
  return html`
    <div class="charts">
      <${Chart} title="Success" span=${span} range=${[0, 1]} format=${percent} points=${curves.settled_success} early=${curves.success} />
      <${Chart} title="SPL" span=${span} range=${[0, 1]} format=${(value) => number(value, 2)} points=${curves.settled_spl} early=${curves.spl} />
      <${Chart} title="Reward" span=${span} format=${(value) => number(value, 1)} early=${curves.reward} />
      <${Chart} title="Length" span=${span} format=${number} early=${curves.length} />
    </div>
    <p class="faint">
      By steps, over the last 100 or so episodes. Light lines count them as they end, and successes end sooner.${" "}
      Dark lines count them as they began.
      ${!curves.success.length && !curves.settled_success.length && " Success is shown once the first episodes have had time to fail."}
    </p>`;
}

function Newest({ pack, worlds, rejected, newest }) {
  return html`
    <div class="row">
      <h2>The newest worlds, and why the teacher asked for them</h2>
      <span class="end faint">${rejected > 0 && `${number(rejected)} more failed the checks. `}<a href=${link("browse", { pack })}>Browse all ${number(worlds)}</a></span>
    </div>
    <ul class="cards newest" aria-label="Newest worlds">
      ${newest.map(({ world, hash, source, steps, reason, parent, changes, played, solved }) => html`
        <li key=${world} class="card">
          <a href=${link("browse", { pack, world })}><${Preview} place=${{ pack, world }} hash=${hash} /></a>
          <div>
            <b class="clipped">World ${world}: ${source}</b>
            <p class="reason">${parent !== null && `A child of world ${parent}. `}${reason}</p>
            <small class="faint">From step ${number(steps)}. ${played ? `Solved ${number(solved)} of ${number(played)}.` : "Not played yet."}</small>
            ${changes.length > 0 && html`<details><summary>What changed</summary><pre>${changes.join("\n")}</pre></details>`}
          </div>
        </li>`)}
    </ul>`;
}
