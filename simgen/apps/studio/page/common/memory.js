// What outlasts a reload: the address says what is shown, and the browser's storage keeps what was typed or chosen.
import { useEffect, useState } from "../vendor/preact.js";
import { query } from "./server.js";

let prefix = "";
// For a browser whose storage is full or switched off.
const unsaved = new Map();

/** Studios for different workspaces may take turns on one port, and so share a storage. */
export function keepUnder(workspace) {
  prefix = `${workspace}:`;
}

export function recall(name, usual) {
  try {
    return (unsaved.has(name) ? unsaved.get(name) : JSON.parse(localStorage.getItem(prefix + name))) ?? usual;
  } catch {
    return usual;
  }
}

export function keep(name, value) {
  try {
    if (value === null) localStorage.removeItem(prefix + name);
    else localStorage.setItem(prefix + name, JSON.stringify(value));
    unsaved.delete(name);
  } catch {
    unsaved.set(name, value);
  }
}

/** Like useState. Setting it to null forgets it. */
export function useKept(name, usual) {
  const [, redraw] = useState();
  function set(value) {
    keep(name, value);
    redraw({});
  }
  return [recall(name, usual), set];
}

/** Tells this tab from others, also after a reload. */
export const TAB = (window.name ||= Math.random().toString(36).slice(2));

export const link = (screen, route = {}) => `#${screen}?${query(route)}`;

export function go(screen, route) {
  location.hash = link(screen, route);
}

export const lastAddress = (screen) => recall(`address ${screen}`, `#${screen}`);

export function useRoute() {
  const [hash, setHash] = useState(location.hash);
  const [screen, rest = ""] = hash.slice(1).split(/\?(.*)/);
  useEffect(() => {
    const follow = () => setHash(location.hash);
    addEventListener("hashchange", follow);
    follow();
    return () => removeEventListener("hashchange", follow);
  }, []);
  useEffect(() => keep(`address ${screen}`, hash), [hash]);
  return { screen, route: Object.fromEntries(new URLSearchParams(rest)) };
}
