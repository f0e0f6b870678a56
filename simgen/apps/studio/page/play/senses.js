// What the agent senses.
import { html } from "../vendor/preact.js";

/** The end of each beam, as [metres ahead, metres to the left]. */
const beamEnds = ({ ranges, first, spacing }) =>
  ranges.map((range, beam) => [range * Math.cos(first + beam * spacing), range * Math.sin(first + beam * spacing)]);

export function Senses({ state, isByHand }) {
  const unseen = (name) => !isByHand && !state.senses.includes(name) && ", which this policy is not given";
  return html`
    <figure><img alt="RGB" src=${state.rgb} /><figcaption><b>RGB</b>${unseen("rgb")}</figcaption></figure>
    <figure><img alt="Depth" src=${state.depth} /><figcaption><b>Depth</b>${unseen("depth") || ", nearer is brighter"}</figcaption></figure>
    <figure><${Lidar} lidar=${state.lidar} radius=${state.body[0]} /><figcaption><b>Lidar</b>${unseen("lidar") || ", ahead is up, rings every 2 m"}</figcaption></figure>`;
}

function Lidar({ lidar, radius }) {
  const reach = Math.min(lidar.range, 6);
  const points = beamEnds(lidar).map(([ahead, left]) => [-left, -ahead]);
  return html`
    <svg class="lidar" role="img" aria-label="Lidar" viewBox=${`${-reach} ${-0.75 * reach} ${2 * reach} ${1.5 * reach}`}>
      ${[2, 4, 6, 8].map((ring) => html`<circle class="ring" r=${ring} />`)}
      <path class="beams" d=${points.map((point) => `M0 0L${point}`).join("")} />
      <path class="hits" d=${points.filter((_, beam) => lidar.ranges[beam] < lidar.range).map((point) => `M${point}h0`).join("")} />
      <circle class="body" r=${radius} />
    </svg>`;
}
