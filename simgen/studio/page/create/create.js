// The Create screen: asking for a world, and then working on its draft.
import { isActive, phase, useJobs } from "../common/jobs.js";
import { useData } from "../common/server.js";
import { Problem } from "../common/widgets.js";
import { html } from "../vendor/preact.js";
import { Draft } from "./draft.js";
import { Start } from "./start.js";

export function Create({ about, route }) {
  const { jobs } = useJobs();
  const job = route.draft && jobs.find((each) => each.task.draft === route.draft && each.task.kind !== "save");
  const { data: versions, error } = useData("draft", route.draft ? { id: route.draft } : null, {
    every: isActive(job) && 400,
    also: phase(job),
  });
  if (error) return html`<main class="page"><${Problem} text=${error}><a href="#create">Begin another world</a><//></main>`;
  if (versions?.length) return html`<${Draft} key=${route.draft} versions=${versions} job=${job} route=${route} />`;
  // A draft that exists is not preceded by a flash of the form.
  const isUnknown = route.draft && !versions && !isActive(job);
  return !isUnknown && html`<${Start} about=${about} job=${job} />`;
}
