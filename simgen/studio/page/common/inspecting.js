// What is pointed at in a world: a finding, or an object that was clicked. The 3D view and the code both show it.
import { useKept } from "./memory.js";

export function useInspecting(world, report) {
  const [kept, setKept] = useKept("inspecting", {});
  const { finding: chosen = null, object } = kept.world === world ? kept : {};
  const finding = report?.findings[chosen];
  return {
    report: { report, chosen, onChoose: (index) => setKept({ world, finding: index }) },
    view: {
      highlight: finding ? { ids: finding.objects, at: finding.at, approach: true } : object && { ids: [object.id] },
      onPick: (picked) => setKept({ world, object: picked && { id: picked.id, line: picked.line } }),
    },
    code: { line: (finding ?? object)?.line, faulty: report?.findings.map((each) => each.line) },
  };
}
