// The Play screen: driving the agent, or watching a policy drive it.
import { go, link, TAB, useKept } from "../common/memory.js";
import { useData } from "../common/server.js";
import { counted, Field, number, Problem, Select, Toggle, Waiting } from "../common/widgets.js";
import { html, useEffect, useState } from "../vendor/preact.js";
import { agent, area, COLOURS, disc, group, lines } from "../view/shapes.js";
import { Key, WorldView } from "../view/world_view.js";
import { useDriving } from "./driving.js";
import { Senses } from "./senses.js";

const DRIVERS = {
  keyboard: "You, with the keyboard",
  pretrained: "Pretrained navigator",
  oracle: "Oracle, with the map",
  greedy: "Greedy baseline",
  random: "Random actions",
};
const PACES = [[1, "1×"], [4, "4×"], [16, "16×"]];
const WAYS = { left: "←", ahead: "↑", back: "↓", right: "→" };
const FOLLOWING_METRES = 16;

export function Play({ about, route }) {
  const { data: packs, error } = useData("packs");
  const pack = route.draft ? undefined : (route.pack ?? packs?.find((each) => each.worlds)?.name);
  const isAimless = !route.draft && !route.pack && pack;
  useEffect(() => {
    // Otherwise a newer pack would take this one's place on a reload.
    if (isAimless) location.replace(link("play", { ...route, pack }));
  }, [isAimless]);
  if (!route.draft && !route.pack) return html`<main class="page"><${Problem} text=${error} /></main>`;
  return html`<${Playing} about=${about} packs=${packs ?? []} route=${route} />`;
}

function Playing({ about, packs, route }) {
  const place = { pack: route.pack, draft: route.draft, world: Number(route.world ?? 0) };
  const { run, driver = "keyboard" } = route;
  const isByHand = !run && driver === "keyboard";
  const { data: runs = [] } = useData("runs");
  const [pace, setPace] = useKept("pace", 1);
  const [follows, setFollows] = useKept("follows", false);
  const [{ viewer }, setView] = useState({});
  const choice = { tab: TAB, place, driver, run, episode: route.episode && Number(route.episode) };
  const [paused, setPausedAt] = useKept("paused", null);
  const isPaused = paused === JSON.stringify(choice);
  const setPaused = (isWanted) => setPausedAt(isWanted ? JSON.stringify(choice) : null);
  const { state, error, stick, restart } = useDriving(choice, isByHand, isPaused ? 0 : pace);

  useEffect(() => {
    viewer?.set("trip", state && trip(state));
    if (follows && state) viewer?.centre(state.pose, FOLLOWING_METRES);
  }, [viewer, state, follows]);

  // The keys drive the agent only once the control that was used has let go of them.
  const choose = (change, control) => (control?.blur(), setPaused(false), go("play", { ...route, ...change }));
  const next = () => choose({ episode: state.episodes[(state.episodes.indexOf(state.episode) + 1) % state.episodes.length] });
  const worlds = packs.find((each) => each.name === place.pack)?.worlds;
  const names = [...new Set([place.pack ?? [], packs.map((each) => each.name)].flat())];
  const drivers = [...about.drivers.map((name) => [name, DRIVERS[name] ?? name]), ...runs.map(({ name }) => [`/${name}`, name])];
  return html`
    <main class="play">
      <div class="bar">
        <${Select} label="Pack" value=${place.pack ?? ""} options=${[...(place.draft ? [["", `Your draft, version ${place.world}`]] : []), ...names]}
          onChange=${(pack, control) => choose({ pack, draft: null, world: null, episode: null }, control)} />
        ${place.pack && html`
          <${Field} label="World">
            <input type="number" min="0" max=${worlds && worlds - 1} key=${`${place.pack} ${place.world}`} defaultValue=${place.world}
              onChange=${({ target }) => target.reportValidity() && choose({ world: target.value || 0, episode: null }, target)} />
          <//>`}
        <${Select} label="Episode" value=${state?.episode ?? ""} options=${state?.episodes ?? [["", error ? "None" : "…"]]}
          onChange=${(episode, control) => choose({ episode }, control)} />
        <${Select} label="Driver" value=${run ? `/${run}` : driver} options=${drivers}
          onChange=${(name, control) => choose(name[0] === "/" ? { run: name.slice(1), driver: null } : { run: null, driver: name }, control)} />
        ${!isByHand && html`
          <${Select} label="Speed" value=${pace} options=${PACES} onChange=${(given) => setPace(Number(given))} />
          <button type="button" disabled=${!state || Boolean(state.outcome)} onClick=${() => setPaused(!isPaused)}>${isPaused ? "Go on" : "Pause"}</button>`}
        <button type="button" onClick=${restart}>Start again</button>
        <button type="button" class=${state?.outcome && "primary"} disabled=${!state} onClick=${next}>Next episode</button>
      </div>
      <${WorldView} place=${place} series=${place.draft ?? place.pack} onReady=${(ready) => setView({ viewer: ready })}
        tools=${html`<${Toggle} isOn=${follows} onChange=${setFollows}>Follow the agent<//>`}>
        <${Problem} text=${viewer && error} />
        ${state?.notice && html`<p class="notice">${state.notice}</p>`}
        ${state && run && html`
          <p aria-label="Checkpoint">
            ${run} at step ${number(state.checkpoint)}, in a world that it was ${!state.trained_here && "not "}trained in
          </p>`}
        ${!state && !error && html`<${Waiting}>Setting up the agent. After an install, this takes a minute the first time.<//>`}
        ${state && html`
          <p>
            <${Key} colour=${COLOURS.path}>its path<//><${Key} colour=${COLOURS.route}>the shortest, ${number(state.shortest, 1)} m<//>
            <${Key} colour=${COLOURS.goal}>${state.seeks ? `the nearest ${state.seeks}` : "the goal's region"}<//>
          </p>`}
      <//>
      <div class="strip">${state && html`<${Standing} state=${state} stick=${isByHand && stick} />`}</div>
      <aside class="senses">${state && html`<${Senses} state=${state} isByHand=${isByHand} />`}</aside>
    </main>`;
}

function Standing({ state, stick }) {
  const { outcome, steps, walked, distance, collisions, spl } = state;
  const holding = (way) => ({ onPointerDown: () => stick.press(way), onPointerUp: () => stick.release(way), onPointerLeave: () => stick.release(way) });
  return html`
    ${stick && !outcome && html`
      <p class="hint">
        <b>Drive to the green area: W A S D, or</b>
        ${Object.entries(WAYS).map(([way, arrow]) => html`<button type="button" tabindex="-1" aria-label=${way} ...${holding(way)}>${arrow}</button>`)}
      </p>`}
    <p class="standing" aria-label="Standing">
      ${outcome === "success" && html`<b class="badge good">Arrived, SPL ${number(spl, 2)}</b>`}
      ${outcome === "failure" && html`<b class="badge bad">Did not arrive</b>`}
      <span>Step ${number(steps)}</span><span>${number(walked, 1)} m driven</span><span>${number(distance, 1)} m to go</span>
      <span class=${state.collided && "bad"}>${counted(collisions, "collision")}</span>
    </p>`;
}

function trip({ route, path, pose, body, goal, goal_region: region }) {
  const drawn = [lines([route], COLOURS.route, 3), lines([path], COLOURS.path, 3)];
  return group([area(region, COLOURS.goal), disc(goal, 0.12, COLOURS.goal), ...drawn, agent(pose, body)]);
}
