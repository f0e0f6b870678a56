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

/** It is not `listed` while it has no folder. `job` is the last of Studio's that trained it. */
export function Run({ name, listed, job }) {
  const status = listed?.status;
  const { start } = useJobs();
  const { data: run, error } = useData("run", status ? { name } : null, { every: status === "training" && 700, also: JSON.stringify(listed) });
  const [act, refusal] = useAction();
  // The run knows its own budget, which the command line may have changed since the job.
  const resume = () => act(() => start({ ...job.task, resume: true, steps: null }));
  const isOthers = status === "training" && !isActive(job);
  return html`
    <section class="run">
      <div class="row">
        <h1 class="clipped">${name}</h1>
        <${Status} status=${status} job=${job} />
        <span class="end">
          ${status === "stopped" && job && !isActive(job) && html`<button type="button" onClick=${resume}>Resume</button>`}${" "}
          ${run && html`<a class="button" href=${link("play", { run: name, ...run.trained_in })}>${run.trained_in ? "Watch it drive" : "Try it in other worlds"}</a>`}
        </span>
      </div>
      ${run && html`<p class="faint" aria-label="Facts">${facts(run).join(" · ")}</p>`}
      ${run && !run.trained_in && html`<p class="faint">The worlds that it was trained in are not in this workspace.</p>`}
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

function Curves({ run: { curves, steps, planned, status, evaluation, is_evaluated: isEvaluated } }) {
  // The axis grows in round jumps, so that the start of a long run is more than a sliver.
  const round = [1, 2, 5, 10].map((each) => each * 10 ** Math.floor(Math.log10(steps || 1))).find((each) => each >= steps);
  const span = Math.max(steps, Math.min(round, planned ?? round));
  const isTraining = status === "training";
  const chart = (name, title, format, range) =>
    (isTraining || curves[name].length > 0) && html`<${Chart} title=${title} span=${span} range=${range} format=${format} points=${curves[name]} />`;
  // While it trains, the curves are ahead of the evaluation that was last saved.
  return html`
    ${evaluation && !isTraining && html`
      <p class="evaluation" aria-label="Evaluation"><b>${status === "finished" ? "Final" : "Latest"} evaluation.</b> ${evaluation}</p>`}
    ${!isEvaluated && !isTraining && html`
      <p class="note">
        This run has no evaluation. To score its policy, use simgen eval.
        ${curves.success.length > 0 && " Its curves are means over the last 100 or so training episodes, and lag behind the policy."}
      </p>`}
    <div class="charts">
      ${chart("success", "Success", percent, [0, 1])}
      ${chart("spl", "SPL", (value) => number(value, 2), [0, 1])}
      ${chart("reward", "Reward", (value) => number(value, 1))}
      ${chart("length", "Length", number)}
    </div>
    ${isEvaluated && html`<p class="faint">Each point is an evaluation of the policy at that step, on the training worlds.</p>`}`;
}

function Newest({ pack, worlds, rejected, newest }) {
  return html`
    <div class="row">
      <h2>The newest worlds, and why the teacher asked for them</h2>
      <span class="end faint">${rejected > 0 && `${number(rejected)} more failed the checks. `}<a href=${link("browse", { pack })}>Browse all ${number(worlds)}</a></span>
    </div>
    <ul class="cards newest" aria-label="Newest worlds">
      ${newest.map(({ world, hash, source, steps, reason, parent, changes, evaluated, solved }) => html`
        <li key=${world} class="card">
          <a href=${link("browse", { pack, world })}><${Preview} place=${{ pack, world }} hash=${hash} /></a>
          <div>
            <b class="clipped">World ${world}: ${source}</b>
            <p class="reason">${parent !== null && `A child of world ${parent}. `}${reason}</p>
            <small class="faint">From step ${number(steps)}.${evaluated > 0 && ` Solved ${number(solved)} of ${number(evaluated)} in the latest evaluation.`}</small>
            ${changes.length > 0 && html`<details><summary>What changed</summary><pre>${changes.join("\n")}</pre></details>`}
          </div>
        </li>`)}
    </ul>`;
}
