// The Train screen: the workspace's runs, and one of them or the form for a new one.
import { isActive, useJobs } from "../common/jobs.js";
import { link } from "../common/memory.js";
import { useData } from "../common/server.js";
import { counted, Problem } from "../common/widgets.js";
import { html } from "../vendor/preact.js";
import { NewRun } from "./new_run.js";
import { Run, Status } from "./run.js";

export function Train({ about, route }) {
  const { data: found, error } = useData("runs", {}, { every: 1000 });
  const { jobs } = useJobs();
  const jobOf = (name) => jobs.find((job) => job.target === name);
  // A run has no folder until its first round has ended.
  const starting = jobs.filter((job) => isActive(job) && job.target.startsWith("runs/") && !found?.some((run) => run.name === job.target));
  const runs = [...starting.map((job) => ({ name: job.target, status: "starting" })), ...(found ?? [])];
  return html`
    <main class="train">
      <aside>
        <div class="row"><h2>Runs</h2><a class="button end" href="#train">New run</a></div>
        <${Problem} text=${error} />
        ${found && !runs.length && html`<p class="faint">None yet. Runs that you start from the command line in this workspace appear here too.</p>`}
        <ul class="list" aria-label="Runs">
          ${runs.map(({ name, status, steps }) => html`
            <li key=${name} aria-current=${name === route.run}>
              <a href=${link("train", { run: name })}>
                <b class="clipped">${name}</b>
                <span><${Status} status=${status} job=${jobOf(name)} /> ${steps > 0 && html`<small class="faint">${counted(steps, "step")}</small>`}</span>
              </a>
            </li>`)}
        </ul>
      </aside>
      ${found && (route.run
        ? html`<${Run} key=${route.run} name=${route.run} job=${jobOf(route.run)} listed=${found.find((run) => run.name === route.run)} />`
        : html`<${NewRun} about=${about} route=${route} taken=${runs.map((run) => run.name)} />`)}
    </main>`;
}
