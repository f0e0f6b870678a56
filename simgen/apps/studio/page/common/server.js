// Talking to Studio's server.
import { useEffect, useRef, useState } from "../vendor/preact.js";

export const LOST = "Studio is not answering. If it was ended, run `simgen studio` again: your work is kept.";

export function query(given) {
  return String(new URLSearchParams(Object.entries(given).filter(([, value]) => value !== undefined && value !== null)));
}

export const address = (name, given = {}) => `_/${name}?${query(given)}`;

async function answer(url, options) {
  const lost = () => Promise.reject(new Error(LOST));
  const response = await fetch(url, options).catch(lost);
  const isJson = response.headers.get("content-type") === "application/json";
  if (!response.ok) throw new Error(isJson ? (await response.json().catch(lost)).error : await response.text().catch(lost));
  return (isJson ? response.json() : response.arrayBuffer()).catch(lost);
}

export const get = (name, given) => answer(address(name, given));

export function post(name, content) {
  const body = content instanceof Blob ? content : JSON.stringify(content);
  return answer(address(name), { method: "POST", headers: { "x-simgen-studio": "1" }, body });
}

/**
 * The answer to a question, which is not asked while `given` is null. It is asked again `every` so many milliseconds,
 * and when `also` changes. With `keep`, the answer to the last question stays until that to the next has come.
 */
export function useData(name, given = {}, { every, also, keep } = {}) {
  const url = given && address(name, given);
  const [last, setLast] = useState({});
  useEffect(() => {
    let isWanted = true;
    let timer;
    async function ask() {
      const news = await answer(url).then((data) => ({ data }), (error) => ({ error: error.message }));
      if (!isWanted) return;
      setLast((before) => ({ url, data: before.url === url ? before.data : undefined, ...news }));
      if (every || news.error === LOST) timer = setTimeout(ask, every || 2000);
    }
    if (url) ask();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [url, every, also]);
  if (last.url !== url) return { data: keep && url ? last.data : undefined, isLoading: Boolean(url) };
  // The frame already says that the server is gone.
  return { data: last.data, error: last.error === LOST ? undefined : last.error };
}

/** Runs what a button does: [run, the error that it gave, whether it is under way]. */
export function useAction() {
  const [state, setState] = useState({});
  const isUnderWay = useRef(false);
  async function run(action) {
    // The second of a double click may come before its button has been disabled.
    if (isUnderWay.current) return;
    isUnderWay.current = true;
    setState({ isBusy: true });
    try {
      await action();
      setState({});
    } catch (error) {
      setState({ error: error.message });
    }
    isUnderWay.current = false;
  }
  return [run, state.error, state.isBusy];
}
