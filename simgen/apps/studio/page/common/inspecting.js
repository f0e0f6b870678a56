// What is pointed at in a world: a finding, or an object that was clicked. The 3D view and the code both show it.
import { useKept } from "./memory.js";

/** `lineNow` gives the number that a line of the world's program has in the editor. */
export function useInspecting(world, report, lineNow = (line) => line) {
  const [kept, setKept] = useKept("inspecting", {});
  const { finding: chosen = null, object } = kept.world === world ? kept : {};
  const finding = report?.findings[chosen];
  return {
    report: { report, chosen, lineNow, onChoose: (index) => setKept({ world, finding: index }) },
    view: {
      highlight: finding ? { ids: finding.objects, at: finding.at, approach: true } : object && { ids: [object.id] },
      lineNow,
      onPick: (picked) => setKept({ world, object: picked && { id: picked.id, line: picked.line } }),
    },
    code: {
      line: lineNow((finding ?? object)?.line),
      choice: `${chosen} ${object?.id}`,
      faulty: report?.findings.map((each) => lineNow(each.line)),
    },
  };
}
