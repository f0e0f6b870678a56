// What the checks and the critic said of a world.
import { html } from "../vendor/preact.js";
import { spaced } from "./widgets.js";

const SIGNS = { passed: "✓", partial: "◐", failed: "✗", not_run: "–" };
const SUFFIXES = { partial: ": partial", not_run: ": not run" };

/** A report in one word, and the class that colours it. */
export function verdictOf(report) {
  if (!report.ok) return { label: "Rejected", look: "bad" };
  return report.unmet.length ? { label: "Partial", look: "partial" } : { label: "Valid", look: "good" };
}

/** `chosen` is the index of the finding whose objects are shown. */
export function Report({ report, chosen, lineNow, onChoose }) {
  const { checks, findings, critique, unmet } = report;
  // In a rejected world, the errors say what is missing and how to mend it.
  const listed = unmet.filter((phrase) => !findings.some((each) => each.unmet === phrase && each.severity === "error"));
  const addsNothing = (finding) => listed.includes(finding.unmet) && !finding.objects.length && !finding.fix;
  return html`
    <ul class="checks" aria-label="Checks">
      ${Object.entries(checks).map(([name, status]) => html`
        <li class=${status}>${SIGNS[status]} ${name}${SUFFIXES[status]}</li>`)}
    </ul>
    ${listed.length > 0 && html`
      <div class="note unmet">
        <b>Asked for, and not in this world</b>
        <ul aria-label="Unmet">${listed.map((phrase) => html`<li>${phrase}</li>`)}</ul>
      </div>`}
    ${critique && html`
      <p class="critique">
        <b>${critique.model}: ${spaced(critique.verdict)}.</b>${" "}
        ${Object.entries(critique.scores).map(([name, score]) => `${spaced(name)} ${score}/10`).join(", ")}
        ${critique.waived && " It was only advice."}
      </p>`}
    <ul class="findings" aria-label="Findings">
      ${findings.map((finding, index) => !addsNothing(finding) && html`
        <li>
          <button type="button" class=${finding.severity} aria-pressed=${index === chosen} onClick=${() => onChoose(index === chosen ? null : index)}>
            <b>${finding.severity}: ${finding.check}${lineNow(finding.line) && `, line ${lineNow(finding.line)}`}</b>
            ${finding.message}${finding.fix && html`<code>${finding.fix}</code>`}
          </button>
        </li>`)}
    </ul>`;
}
