// What the checks and the critic said of a world.
import { html } from "../vendor/preact.js";
import { spaced } from "./widgets.js";

const SIGNS = { passed: "✓", failed: "✗", not_run: "–" };

/** `chosen` is the index of the finding whose objects are shown. */
export function Report({ report, chosen, onChoose }) {
  const { checks, findings, critique } = report;
  return html`
    <ul class="checks" aria-label="Checks">
      ${Object.entries(checks).map(([name, status]) => html`
        <li class=${status}>${SIGNS[status]} ${name}${status === "not_run" && ": not run"}</li>`)}
    </ul>
    ${critique && html`
      <p class="critique">
        <b>${critique.model}: ${spaced(critique.verdict)}.</b>${" "}
        ${Object.entries(critique.scores).map(([name, score]) => `${spaced(name)} ${score}/10`).join(", ")}
        ${critique.waived && " It was only advice."}
      </p>`}
    <ul class="findings" aria-label="Findings">
      ${findings.map((finding, index) => html`
        <li>
          <button type="button" class=${finding.severity} aria-pressed=${index === chosen} onClick=${() => onChoose(index === chosen ? null : index)}>
            <b>${finding.severity}: ${finding.check}${finding.line !== null && `, line ${finding.line}`}</b>
            ${finding.message}${finding.fix && html`<code>${finding.fix}</code>`}
          </button>
        </li>`)}
    </ul>`;
}
