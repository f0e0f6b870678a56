// Sliders for a program's seed and parameters. Letting go of one builds the next version.
import { useJobs } from "../common/jobs.js";
import { recall, useKept } from "../common/memory.js";
import { Select, spaced } from "../common/widgets.js";
import { html, useLayoutEffect, useState } from "../vendor/preact.js";

const SEED = { name: "seed", type: "int", low: 0, high: Number.MAX_SAFE_INTEGER };
const SEEDS_ON_THE_SLIDER = 100;

/**
 * The version that a turn applies to: the one that was shown `from`, or the last that has been built on it since.
 * `known` was the latest version when it was made.
 */
function baseOf({ from, known }, versions) {
  let last = from;
  let base = versions.find((each) => each.number === from);
  for (const each of versions.filter(({ number }) => number > known)) {
    const isNextRound = each.round > 1 && each.number === last + 1;
    if (each.parent !== last && !isNextRound) continue;
    last = each.number;
    if (each.hash || each.how === "settings") base = each;
  }
  return base;
}

/** The seed of a version after some turns, and the values that those change. Its program may not declare them all. */
function merged(turns, version) {
  const entries = turns.flatMap((turn) => Object.entries(turn.values ?? {}));
  return {
    seed: turns.findLast((turn) => "seed" in turn)?.seed ?? version.seed,
    values: Object.fromEntries(entries.filter(([name]) => version.parameters.some((each) => each.name === name))),
  };
}

/** What is turned while a world is being built waits for that world, even through a reload, and is then sent at once. */
export function useTuning(draft, versions, version, isBusy, revise) {
  const name = `turns ${draft}`;
  const [waiting, setWaiting] = useKept(name, []);
  const [sent, setSent] = useState([]);
  const { lost } = useJobs();
  useLayoutEffect(() => {
    if (isBusy || lost) return;
    const turns = recall(name, []).filter((turn) => baseOf(turn, versions));
    const base = turns.length > 0 && baseOf(turns[0], versions);
    const due = turns.filter((turn) => baseOf(turn, versions) === base);
    const later = turns.filter((turn) => !due.includes(turn));
    setSent(due);
    setWaiting(later.length ? later : null);
    if (!base) return;
    const { seed, values } = merged(due, base);
    if (seed !== base.seed || Object.keys(values).length) revise({ kind: "tune", version: base.number, seed, values });
  }, [waiting.length, isBusy, lost]);
  const { seed, values } = merged([...sent, ...waiting].filter((turn) => baseOf(turn, versions) === version), version);
  return {
    seed,
    values: { ...version.values, ...values },
    turn: (change) => setWaiting([...recall(name, []), { from: version.number, known: versions.at(-1).number, ...change }]),
  };
}

export function Parameters({ parameters, seed, values, turn }) {
  const first = seed - (seed % SEEDS_ON_THE_SLIDER);
  return html`
    <div class="parameters">
      <${Slider} parameter=${SEED} value=${seed} ends=${[first, first + SEEDS_ON_THE_SLIDER - 1]} onChange=${(given) => turn({ seed: given })} />
      ${parameters.map((parameter) => {
        const { name, type, choices } = parameter;
        const [value, onChange] = [Object.hasOwn(values, name) ? values[name] : parameter.default, (given) => turn({ values: { [name]: given } })];
        if (type === "int" || type === "float") return html`<${Slider} key=${name} ...${{ parameter, value, onChange }} />`;
        if (type === "str" && !choices.length) {
          return html`<label class="field"><span>${spaced(name)}</span><input key=${value} defaultValue=${value} onChange=${(event) => onChange(event.target.value)} /></label>`;
        }
        // An edit may have set a value that is none of the choices, such as an hour.
        const options = new Set([...(type === "bool" ? ["true", "false"] : choices), String(value)]);
        return html`<${Select} key=${name} label=${spaced(name)} value=${value} options=${[...options]} onChange=${onChange} />`;
      })}
      ${!parameters.length && html`<p class="faint">This program declares no parameters. In its code, param("name", 3, low=0, high=10) adds one.</p>`}
    </div>`;
}

function Slider({ parameter, value, ends, onChange }) {
  const [held, setHeld] = useState(null);
  const reach = 3 * Math.abs(parameter.default) || 1;
  const low = ends?.[0] ?? parameter.low ?? Math.min(parameter.default < 0 ? -reach : 0, value);
  const high = ends?.[1] ?? parameter.high ?? Math.max(low + reach, value);
  const step = parameter.type === "int" ? 1 : 10 ** Math.floor(Math.log10((high - low || 1) / 50));
  const name = spaced(parameter.name);
  const events = {
    value: held ?? value,
    onInput: (event) => setHeld(event.target.value),
    onChange({ target }) {
      if (!target.reportValidity()) return;
      setHeld(null);
      if (target.value !== "") onChange(Number(target.value));
    },
  };
  return html`
    <div class="field slider">
      <span>${name}</span>
      <input type="range" aria-label=${name} min=${low} max=${high} step=${step} ...${events} />
      <input type="number" aria-label=${`${name}, as a number`} min=${parameter.low} max=${parameter.high}
        step=${parameter.type === "int" ? 1 : "any"} ...${events} />
    </div>`;
}
