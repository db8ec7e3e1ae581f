// What the editor and the graph both need of the server, the page and the browser's tab.

const SERVER = new URL("../", import.meta.url);
const MIN_HEIGHT = 420;

export async function post({ program, persona }, route, body = {}) {
  const url = new URL(persona ? `${route}?${new URLSearchParams({ as: persona })}` : route, SERVER);
  const request = {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ program, ...body }, (_, value) => value?.toWellFormed?.() ?? value),
  };
  const response = await fetch(url, request).catch(() => {
    throw new Error("The server did not answer, so that was not done. Your earlier changes are kept.");
  });
  if (response.ok) return response.json();
  const text = await response.text();
  const isJson = response.headers.get("Content-Type")?.includes("json");
  const signedOut = "You are signed out. Reload this page and sign in. Your unsaved changes are kept.";
  const other = response.status === 403 ? signedOut : `The server answered ${response.status}. Try again.`;
  throw new Error(isJson ? JSON.parse(text).error : other);
}

export function pageUrl({ program, persona }, path, parameters) {
  return `./${path}?${new URLSearchParams({ program, ...parameters, ...(persona && { as: persona }) })}`;
}

/** Storage belongs to the browser's tab, so unsaved edits outlast a reload or a link to another page. */
export function draftKey({ program, user }) {
  return JSON.stringify(["npi plan", program, user]);
}

export function fillWindow(root) {
  if (!root?.isConnected) return;
  const scrolled = root.closest("[data-testid=stMain]")?.scrollTop ?? 0;
  root.style.height = `${Math.max(MIN_HEIGHT, innerHeight - root.getBoundingClientRect().top - scrolled - 10)}px`;
}
