// The form that starts a run.
import { useJobs } from "../common/jobs.js";
import { go, useKept } from "../common/memory.js";
import { useAction, useData } from "../common/server.js";
import { Field, freeName, Problem, Select, submitting } from "../common/widgets.js";
import { html, useLayoutEffect } from "../vendor/preact.js";

const USUAL = { kind: "train", curriculum: "indoor", teacher: "frontier", seed: "0" };
const KINDS = {
  train: ["Train on a pack", "A navigator learns in worlds that you already have."],
  coevolve: ["Co-evolve", "A teacher watches the navigator, and asks for harder worlds as it improves."],
};

export function NewRun({ about, route, taken }) {
  const { start } = useJobs();
  const { data: packs = [] } = useData("packs");
  const [kept, setKept] = useKept("new run", {});
  const [run, error, isSending] = useAction();
  const set = (change) => setKept({ ...kept, ...change });
  // Steps and a learner that suit one kind do not suit the other.
  const choose = (kind) => set(kind === (kept.kind ?? USUAL.kind) ? {} : { kind, steps: undefined, learner: undefined });
  useLayoutEffect(() => {
    if (!route.pack) return;
    set({ kind: "train", pack: route.pack, name: undefined });
    location.replace("#train");
  }, [route.pack]);

  const names = packs.filter((each) => !each.error).map((each) => each.name);
  const form = { ...USUAL, ...kept, pack: names.includes(kept.pack) ? kept.pack : (names[0] ?? "") };
  const { kind, pack, curriculum, teacher } = form;
  form.learner ??= "";
  form.steps ??= kind === "train" ? "1000000" : "";
  form.name ??= freeName(kind === "train" ? pack.replace(/^packs\/|^built-in|\/archive$/g, "") : `${curriculum} ${teacher}`, "runs", taken);
  const begin = () => run(async () => {
    const common = { kind, name: form.name.trim(), learner: form.learner || null, steps: form.steps ? Number(form.steps) : null, seed: Number(form.seed) };
    const job = await start({ ...common, ...(kind === "train" ? { pack } : { curriculum, teacher }) });
    set({ name: undefined });
    go("train", { run: job.target });
  });
  const select = (name, label, options) => html`<${Select} label=${label} value=${form[name]} options=${options} onChange=${(value) => set({ [name]: value })} />`;
  const input = (name, label, more) =>
    html`<${Field} label=${label}><input value=${form[name]} onInput=${(event) => set({ [name]: event.target.value })} ...${more} /><//>`;
  const usual = kind === "train" ? "The learner's own" : "The curriculum's own";

  return html`
    <section>
      <form class="new-run" onSubmit=${submitting(begin)}>
        <h1>Train a navigator</h1>
        <div class="kinds">
          ${Object.entries(KINDS).map(([name, [label, meaning]]) => html`
            <button type="button" aria-pressed=${name === kind} onClick=${() => choose(name)}><b>${label}</b>${meaning}</button>`)}
        </div>
        ${kind === "train" ? select("pack", "Pack", names) : [select("curriculum", "Curriculum", about.curricula), select("teacher", "Teacher", about.teachers)]}
        ${select("learner", "Learner", [["", kind === "train" ? "The usual one: lidar" : usual], ...about.learners])}
        ${input("steps", "Steps", { type: "number", min: 1, placeholder: usual })}
        ${input("seed", "Seed", { type: "number", min: 0, required: true })}
        ${input("name", "Name", { required: true })}
        <${Problem} text=${error} />
        <button class="primary" disabled=${isSending}>Start</button>
        <p class="faint">It runs in its own process, and is kept in runs/${form.name}. You can close this page, or stop it and go on later.</p>
      </form>
    </section>`;
}
