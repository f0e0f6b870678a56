// The Create screen: asking for a world, and then working on its draft.
import { isActive, JobStatus, phase, useJobs } from "../common/jobs.js";
import { useData } from "../common/server.js";
import { Problem } from "../common/widgets.js";
import { html } from "../vendor/preact.js";
import { Draft } from "./draft.js";
import { Start } from "./start.js";

export function Create({ about, route }) {
  const { jobs } = useJobs();
  const job = route.draft && jobs.find((each) => each.task.draft === route.draft && each.task.kind !== "save");
  const { data, error } = useData("draft", route.draft ? { id: route.draft } : null, { every: isActive(job) && 400, also: phase(job) });
  if (data?.versions.length) return html`<${Draft} key=${route.draft} ...${data} job=${job} route=${route} />`;
  const isBeingAskedFor = job?.task.kind === "describe" && (job.status !== "done" || Date.now() / 1000 - job.ended < 5);
  if (!route.draft || isBeingAskedFor) return html`<${Start} about=${about} job=${job} />`;
  const isGone = data && !isActive(job) && !(job && Date.now() / 1000 - job.ended < 5);
  return html`
    <main class="page">
      <${JobStatus} job=${job} />
      <${Problem} text=${error ?? data?.damage[0] ?? (isGone && job?.status !== "failed" && "The workspace has no such draft.")} />
      ${(error || isGone) && html`<p><a href="#create">Begin another world</a></p>`}
    </main>`;
}
