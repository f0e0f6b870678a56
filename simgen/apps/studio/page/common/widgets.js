// Small parts that every screen uses.
import { html } from "../vendor/preact.js";
import { address } from "./server.js";

export const number = (value, digits = 0) =>
  value.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits });

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export const spaced = (name) => name.replaceAll("_", " ");

/** A form's handler. */
export const submitting = (action) => (event) => {
  event.preventDefault();
  action();
};

/** For a text area in which Enter sends the form, and Shift-Enter begins a line. */
export function sendOnEnter(event) {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  event.target.form.requestSubmit();
}

/** A folder's name that is made from some words, and that none of the `taken` paths has under `folder`. */
export function freeName(words, folder, taken = []) {
  const stem = (words.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).filter((word) => !["a", "an", "the", "with"].includes(word));
  const name = stem.slice(0, 3).join("-").slice(0, 40).replace(/-$/, "") || "world";
  let count = 1;
  const numbered = () => (count > 1 ? `${name}-${count}` : name);
  while (taken.includes(`${folder}/${numbered()}`)) count += 1;
  return numbered();
}

export const Problem = ({ text }) => text && html`<div class="problem" role="alert"><p>${text}</p></div>`;

export const Waiting = ({ children }) => html`<p class="waiting"><span class="spinner" />${children}</p>`;

export const Field = ({ label, children }) => html`<label class="field"><span>${label}</span>${children}</label>`;

/** Each of the `options` is a value, or [value, label]. */
export function Select({ label, value, options, onChange }) {
  const pairs = options.map((each) => (Array.isArray(each) ? each : [each, each]));
  return html`
    <${Field} label=${label}>
      <select aria-label=${label} value=${String(value)} onChange=${(event) => onChange(event.target.value, event.target)}>
        ${pairs.map(([each, text]) => html`<option key=${each} value=${String(each)}>${text}</option>`)}
      </select>
    <//>`;
}

export const Toggle = ({ isOn, onChange, children }) =>
  html`<button type="button" aria-pressed=${isOn} onClick=${() => onChange(!isOn)}>${children}</button>`;

export const Preview = ({ place, hash }) =>
  hash
    ? html`<img class="preview" loading="lazy" alt="" src=${address("preview", { ...place, hash })} />`
    : html`<span class="preview" />`;
