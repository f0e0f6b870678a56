// Sliders for a program's seed and parameters. Letting go of one builds the next version.
import { Select, spaced } from "../common/widgets.js";
import { html, useLayoutEffect, useState } from "../vendor/preact.js";

const SEED = { name: "seed", type: "int", low: 0, high: 100 };

export function Parameters({ version, isBusy, revise }) {
  // What is turned while a world is being built waits for that, and is then sent all at once.
  const [waiting, setWaiting] = useState(null);
  const [sent, setSent] = useState(null);
  useLayoutEffect(() => {
    if (isBusy) return;
    setSent(waiting);
    setWaiting(null);
    if (waiting) revise({ kind: "tune", seed: version.seed, ...waiting });
  }, [waiting, isBusy]);
  const values = { ...version.values, ...sent?.values, ...waiting?.values };
  const turn = (name, value) => setWaiting((before) => ({ ...before, values: { ...before?.values, [name]: value } }));

  return html`
    <div class="parameters">
      <${Slider} parameter=${SEED} value=${waiting?.seed ?? sent?.seed ?? version.seed} onChange=${(seed) => setWaiting((before) => ({ ...before, seed }))} />
      ${version.parameters.map((parameter) => {
        const { name, type, choices } = parameter;
        const [value, onChange] = [Object.hasOwn(values, name) ? values[name] : parameter.default, (given) => turn(name, given)];
        if (type === "int" || type === "float") return html`<${Slider} key=${name} ...${{ parameter, value, onChange }} />`;
        if (type === "str" && !choices.length) {
          return html`<label class="field"><span>${spaced(name)}</span><input key=${value} defaultValue=${value} onChange=${(event) => onChange(event.target.value)} /></label>`;
        }
        return html`<${Select} label=${spaced(name)} value=${value} options=${type === "bool" ? ["true", "false"] : choices} onChange=${onChange} />`;
      })}
      ${!version.parameters.length && html`<p class="faint">This program declares no parameters. In its code, param("name", 3, low=0, high=10) adds one.</p>`}
    </div>`;
}

function Slider({ parameter, value, onChange }) {
  const [held, setHeld] = useState(null);
  const reach = 3 * Math.abs(parameter.default) || 1;
  const low = parameter.low ?? Math.min(parameter.default < 0 ? -reach : 0, value);
  const high = parameter.high ?? Math.max(low + reach, value);
  const step = parameter.type === "int" ? 1 : 10 ** Math.floor(Math.log10((high - low || 1) / 50));
  const name = spaced(parameter.name);
  const events = {
    value: held ?? value,
    onInput: (event) => setHeld(event.target.value),
    onChange({ target }) {
      setHeld(null);
      if (target.value !== "") onChange(Number(target.value));
    },
  };
  return html`
    <div class="field slider">
      <span>${name}</span>
      <input type="range" aria-label=${name} min=${low} max=${high} step=${step} ...${events} />
      <input type="number" aria-label=${`${name}, as a number`} step=${step} ...${events} />
    </div>`;
}
