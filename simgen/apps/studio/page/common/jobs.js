// The server's jobs, which every screen can start and watch.
import { createContext, html, useContext, useEffect, useRef, useState } from "../vendor/preact.js";
import { link } from "./memory.js";
import { get, post } from "./server.js";
import { number, Problem } from "./widgets.js";

const Jobs = createContext();
const ENDINGS = { done: "Done", failed: "Failed", stopped: "Stopped" };

export const useJobs = () => useContext(Jobs);

export const isActive = (job) => Boolean(job) && job.ended === null;

/** Changes whenever a job begins or ends, for `useData`'s `also`. */
export const phase = (job) => job && `${job.id} ${job.status}`;

export function JobsProvider({ children }) {
  const [state, setState] = useState({ jobs: undefined, lost: null });
  const asked = useRef(0);
  async function refresh() {
    const turn = ++asked.current;
    const news = await get("jobs").then((jobs) => ({ jobs, lost: null }), (error) => ({ lost: error.message }));
    if (turn === asked.current) setState((before) => ({ ...before, ...news }));
  }
  useEffect(() => {
    const timer = setTimeout(refresh, !state.jobs && !state.lost ? 0 : state.jobs?.some(isActive) ? 300 : 2000);
    return () => clearTimeout(timer);
  }, [state]);
  async function start(task) {
    const job = await post("start", task);
    asked.current += 1;
    setState((before) => ({ ...before, jobs: [job, ...before.jobs.filter((each) => each.id !== job.id)] }));
    return job;
  }
  const stop = (job) => post("stop", { id: job.id }).then(refresh, refresh);
  if (!state.jobs) return html`<${Problem} text=${state.lost} />`;
  return html`<${Jobs.Provider} value=${{ ...state, start, stop }}>${children}<//>`;
}

/** A job's progress while it runs, its cause if it failed, and its warnings, less those that repeat a text `shown` elsewhere. */
export function JobStatus({ job, shown = [] }) {
  const isShown = (text) => (isActive(job) && text === job.activity) || shown.some((each) => text.includes(each));
  const warnings = job?.warnings.filter((text) => !isShown(text)) ?? [];
  return html`
    ${isActive(job) && html`<${Progress} job=${job} />`}
    <${Problem} text=${job?.status === "failed" && job.error} />
    ${warnings.length > 0 && html`<ul class="note warnings" aria-label="Warnings">${warnings.map((text) => html`<li>${text}</li>`)}</ul>`}`;
}

function Progress({ job }) {
  const { stop } = useJobs();
  const [task, done, total, note] = job.step ?? ["Starting", 0, 1, "(a minute or so, the first time after an install)"];
  const count = total > 1 && `${number(done)} of ${number(total)}`;
  return html`
    <div class="job" role="status">
      <div>
        <b>${job.status === "stopping" ? "Stopping" : task}</b> <span class="faint">${[count, note].filter(Boolean).join(", ")}</span>
        ${total > 1 ? html`<progress key="known" value=${done} max=${total} />` : html`<progress key="unknown" />`}
        ${job.activity && html`<small class="activity">${job.activity}</small>`}
      </div>
      <button type="button" disabled=${job.status === "stopping"} onClick=${() => stop(job)}>Stop</button>
    </div>`;
}

function home({ task, target, status }) {
  if (task.kind === "save" && status === "done") return link("browse", { pack: target });
  return task.draft ? link("create", { draft: task.draft, version: task.kind === "save" ? task.version : null }) : link("train", { run: target });
}

export function JobMenu() {
  const { jobs } = useJobs();
  const running = jobs.filter(isActive).length;
  const hasFailed = !running && jobs[0]?.status === "failed";
  return html`
    <button type="button" popovertarget="jobs" class=${hasFailed && "bad"}>
      ${running > 0 && html`<span class="spinner" />`}${running ? `${running} running` : hasFailed ? "A job failed" : "Jobs"}
    </button>
    <ol id="jobs" popover="auto">
      ${!jobs.length && html`<li class="faint">Nothing has been started here yet.</li>`}
      ${jobs.map((job) => html`
        <li key=${job.id}>
          <div class="row">
            <a class="clipped" href=${home(job)} onClick=${(event) => event.target.closest("ol").hidePopover()}>${job.title}</a>
            <span class="faint end">${ENDINGS[job.status]}</span>
          </div>
          <${JobStatus} job=${job} />
          ${job.messages.length > 0 && html`<details><summary>Messages</summary>${job.messages.map((text) => html`<p>${text}</p>`)}</details>`}
        </li>`)}
    </ol>`;
}
