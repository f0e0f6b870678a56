// A draft's versions, and the box that asks for the next.
import { JobStatus } from "../common/jobs.js";
import { keep, link, recall, useKept } from "../common/memory.js";
import { verdictOf } from "../common/report.js";
import { address } from "../common/server.js";
import { counted, sendOnEnter, submitting } from "../common/widgets.js";
import { html, useEffect, useRef } from "../vendor/preact.js";

export function History({ draft, versions, chosen, job, isBusy, revise, hindrance, hasUnrunCode, children }) {
  const [change, setChange] = useKept(`change ${draft}`, "");
  const sent = `change ${draft} follows`;
  const list = useRef();
  const latest = versions.at(-1);
  useEffect(() => {
    list.current.querySelector("[aria-current=true]").scrollIntoView({ block: "nearest" });
  }, [chosen.number, job?.status]);
  useEffect(() => {
    if (!(latest.number > recall(sent) && latest.report.ok)) return;
    if (latest.words === change.trim()) setChange(null);
    keep(sent, null);
  }, [latest.number]);
  const canChange = !hindrance && !isBusy && change.trim();
  function send() {
    keep(sent, latest.number);
    revise({ kind: "change", change });
  }

  return html`
    <aside class="history">
      <div class="row"><h2>Versions</h2><a class="button end" href="#create">New world</a></div>
      <ol ref=${list} aria-label="Versions">
        ${versions.map((version) => html`<${Entry} key=${version.number} draft=${draft} version=${version} isChosen=${version === chosen}
          hasUnrunCode=${hasUnrunCode(version.number)} />`)}
      </ol>
      <form onSubmit=${submitting(() => canChange && send())}>
        <${JobStatus} job=${job} shown=${versions.flatMap((each) => each.notes)} />
        ${children}
        <textarea aria-label="Change" rows="2" maxlength="4000" placeholder='Change it: "add two plants", "remove the sofa"'
          value=${change} onInput=${(event) => setChange(event.target.value)} onKeyDown=${sendOnEnter} />
        <button disabled=${!canChange}>${hindrance || `Change version ${chosen.number}`}</button>
      </form>
    </aside>`;
}

function Entry({ draft, version, isChosen, hasUnrunCode }) {
  const { number, parent, round, report, changes } = version;
  const errors = report.findings.filter((each) => each.severity === "error").length;
  const facts = [
    round > 1 && `round ${round}`,
    parent !== null && parent !== number - round && `from version ${parent}`,
    report.ok ? changes[0]?.replace(/, 0 \w+/g, "") : counted(errors, "error"),
    report.ok && report.unmet.length > 0 && "partial",
    hasUnrunCode && "has code that you have not run",
  ];
  return html`
    <li aria-current=${isChosen}>
      <a href=${link("create", { draft, version: number })}>
        <span class=${`count ${verdictOf(report).look}`}>${number}</span>
        <span>
          ${version.picture && round === 1 && html`<img class="attached" alt="The picture" src=${address("picture", { id: version.picture })} />`}
          <span class="words">${version.words}</span>
          <small class="faint">${facts.filter(Boolean).join(" · ")}</small>
        </span>
      </a>
      ${isChosen && changes.length > 1 && html`
        <details><summary>What changed</summary>${changes.slice(1).map((line) => html`<p>${line}</p>`)}</details>`}
    </li>`;
}
