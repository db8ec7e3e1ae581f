// Puts the graph into the Streamlit page, and keeps its choices in the page's address.

import { fillWindow } from "../site.js";
import { Graph } from "./graph.js";

const ADDRESS_DELAY_MS = 400;

let held = null;

/** Streamlit calls this whenever the page's data changes. */
export default function mount({ parentElement, data: { config, address, version }, setTriggerValue }) {
  const settings = JSON.stringify(config);
  const arrived = held?.settings !== settings || held.graph.root.parentNode !== parentElement;
  if (arrived) {
    held?.graph.root.remove();
    held = { settings, graph: new Graph(config, tellPage) };
    parentElement.append(held.graph.root);
  }
  fillWindow(held.graph.root);
  if (arrived) held.graph.ask({ gate: address.gate ?? null, node: address.node ?? "" });
  else if (held.version !== version) held.graph.ask();
  Object.assign(held, { version, setTriggerValue });
}

function tellPage(address) {
  clearTimeout(held.timer);
  // The rerun that this starts would undo a click that has just been made elsewhere on the page.
  const tell = () => held.graph.root.isConnected && !held.clickedOutside && held.setTriggerValue("address", address);
  held.timer = setTimeout(tell, ADDRESS_DELAY_MS);
}

addEventListener("resize", () => fillWindow(held?.graph.root));

for (const name of ["pointerdown", "keydown"]) {
  addEventListener(name, (event) => held && (held.clickedOutside = !held.graph.root.contains(event.target)), true);
}
