// A learning curve.
import { html, useState } from "../vendor/preact.js";

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;

/** Round ends that hold all the values, and zero. */
function rangeOf(values) {
  const [low, high] = [Math.min(0, ...values), Math.max(0, ...values)];
  const unit = 10 ** Math.floor(Math.log10(high - low || 1));
  return [Math.floor(low / unit) * unit, Math.ceil(high / unit) * unit || 2 * unit];
}

/** `points` is a list of [steps, value], and `span` is the steps at the right edge. */
export function Chart({ title, span, range, format, points }) {
  const [pointed, setPointed] = useState(null);
  const [low, high] = range ?? rangeOf(points.map(([, value]) => value));
  const spots = points.map(([steps, value]) => `${(100 * steps) / span} ${(100 * (high - value)) / (high - low)}`);
  const shown = pointed === null ? points.at(-1) : (points.find(([steps]) => steps >= pointed) ?? points.at(-1));
  function point({ clientX, currentTarget }) {
    const { left, width } = currentTarget.getBoundingClientRect();
    setPointed((span * (clientX - left)) / width);
  }
  return html`
    <figure class="chart" aria-label=${title}>
      <figcaption>
        <b>${title}</b>
        <span class="faint end">${shown ? `${format(shown[1])} at ${compact(shown[0])}` : "too early"}</span>
      </figcaption>
      <div class="ticks down">${[high, (low + high) / 2, low].map((value) => html`<span>${format(value)}</span>`)}</div>
      <svg viewBox="0 0 100 100" preserveAspectRatio="none" onPointerMove=${point} onPointerLeave=${() => setPointed(null)}>
        <path class="grid" d="M0 0H100M0 50H100M0 100H100" />
        ${spots.length > 0 && html`
          <path class="curve" d=${`M${spots.join("L")}h0`} />
          <path class="dots" d=${spots.map((spot) => `M${spot}h0`).join("")} />`}
        ${pointed !== null && shown && html`<path class="grid" d=${`M${(100 * shown[0]) / span} 0V100`} />`}
      </svg>
      <div class="ticks across"><span>0</span><span>${compact(span / 2)}</span><span>${compact(span)}</span></div>
    </figure>`;
}
