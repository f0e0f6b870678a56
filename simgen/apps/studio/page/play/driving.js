// Stepping an episode on the server, by the keys that are held or by a policy.
import { LOST, post } from "../common/server.js";
import { useEffect, useRef, useState } from "../vendor/preact.js";

const KEYS = {
  KeyW: "ahead", ArrowUp: "ahead", KeyS: "back", ArrowDown: "back",
  KeyA: "left", ArrowLeft: "left", KeyD: "right", ArrowRight: "right",
};
const STEP_MILLISECONDS = 110;
const RETRY_MILLISECONDS = 1000;

/** The ways that are held. A tap that falls between two steps still counts for one. */
class Stick {
  #held = new Set();
  #tapped = new Set();

  press(way) {
    this.#held.add(way);
    this.#tapped.add(way);
  }

  release(way) {
    if (way) this.#held.delete(way);
    else this.#held.clear();
  }

  /** [ahead, left], or nothing. */
  take() {
    const ways = new Set([...this.#held, ...this.#tapped]);
    this.#tapped.clear();
    return ways.size ? [ways.has("ahead") - ways.has("back"), ways.has("left") - ways.has("right")] : undefined;
  }
}

function useStick(isWanted) {
  const [stick] = useState(() => new Stick());
  useEffect(() => {
    if (!isWanted) return undefined;
    const listening = new AbortController();
    const listen = (name, handle) => addEventListener(name, handle, { signal: listening.signal });
    listen("keydown", (event) => {
      if (!KEYS[event.code] || event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select")) return;
      event.preventDefault();
      if (!event.repeat) stick.press(KEYS[event.code]);
    });
    listen("keyup", (event) => KEYS[event.code] && stick.release(KEYS[event.code]));
    listen("blur", () => stick.release());
    return () => listening.abort();
  }, [isWanted]);
  return stick;
}

/** `choice` is the place, driver and episode. A policy takes `pace` steps at a time, and none at 0. */
export function useDriving(choice, isByHand, pace) {
  const key = JSON.stringify(choice);
  const [last, setLast] = useState({});
  const stick = useStick(isByHand);
  const wishes = useRef({});
  wishes.current.pace = isByHand ? 0 : pace;

  useEffect(() => {
    let isWanted = true;
    let state;
    async function turn() {
      const { restart, pace: steps } = wishes.current;
      const action = isByHand && stick.take();
      const move = restart ? { restart } : !state ? {} : state.outcome ? null : action ? { action, steps: 1 } : steps ? { steps } : null;
      if (!move) return 15;
      wishes.current.restart = false;
      const began = performance.now();
      try {
        state = await post("play", { ...choice, ...move });
      } catch (error) {
        if (error.message !== LOST) throw error;
        // The frame says that the server is gone. Once it is back, it is asked how things stand.
        wishes.current.restart ||= restart;
        state = undefined;
        return RETRY_MILLISECONDS;
      }
      if (isWanted) setLast({ key, state });
      return STEP_MILLISECONDS - (performance.now() - began);
    }
    (async () => {
      while (isWanted) {
        const pause = await turn().catch((error) => {
          if (isWanted) setLast({ key, error: error.message });
          state = { outcome: "error" };
        });
        await new Promise((resolve) => setTimeout(resolve, pause));
      }
    })();
    return () => (isWanted = false);
  }, [key]);

  return { ...(last.key === key && last), stick, restart: () => (wishes.current.restart = true) };
}
