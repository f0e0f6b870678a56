// Sliders for a program's seed and parameters. Letting go of one builds the next version.
import { Select, spaced } from "../common/widgets.js";
import { html, useLayoutEffect, useState } from "../vendor/preact.js";

const SEED = { name: "seed", type: "int", low: 0, high: Number.MAX_SAFE_INTEGER };
const SEEDS_ON_THE_SLIDER = 100;

/** What is turned while a world is being built waits for that world, and is then sent all at once. */
export function useTuning(versions, version, isBusy, revise) {
  const [waiting, setWaiting] = useState(null);
  const [sent, setSent] = useState(null);
  useLayoutEffect(() => {
    if (isBusy) return;
    setSent(null);
    setWaiting(null);
    if (!waiting) return;
    const { from, known, seed, values } = waiting;
    const base = versions.findLast((each) => each.number === from || (each.number > known && each.parent === from && each.hash));
    setSent({ ...waiting, from: base.number });
    revise({ kind: "tune", version: base.number, seed: seed ?? base.seed, values });
  }, [waiting, isBusy]);
  const [first, second] = [sent, waiting].map((each) => (each?.from === version.number ? each : {}));
  return {
    seed: second.seed ?? first.seed ?? version.seed,
    values: { ...version.values, ...first.values, ...second.values },
    turn: (change) => setWaiting((last) => {
      const before = last?.from === version.number ? last : { from: version.number, known: versions.at(-1).number };
      return { ...before, ...change, values: { ...before.values, ...change.values } };
    }),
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
        return html`<${Select} label=${spaced(name)} value=${value} options=${type === "bool" ? ["true", "false"] : choices} onChange=${onChange} />`;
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
