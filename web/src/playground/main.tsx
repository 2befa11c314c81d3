import "../shared/base.css";
import "./playground.css";
import { createRoot } from "react-dom/client";
import { keepFocusNearby } from "../shared/focus";
import { Ask } from "../shared/forms";
import { Cells, record } from "./cells";
import { Device } from "./device";
import { Guide } from "./guide";
import { Phone } from "./phone";

const ada = new Device({ displayName: "Ada", avatar: "🦊" }, "comet-clash", (change) => record("Ada", change));
const bob = new Device({ displayName: "Bob", avatar: "🐸" }, "turnip-valley", (change) => record("Bob", change));
for (const device of [ada, bob]) device.act(device.open());

function startOver(): Promise<void> {
  localStorage.clear();
  return Promise.resolve(location.reload());
}

keepFocusNearby();
createRoot(document.getElementById("app")!).render(
  <div className="playground stack">
    <header className="row">
      <h1 className="brand">
        <img src="/icon.svg" alt="" width="28" height="28" /> Guildhall playground
      </h1>
      <p className="muted grow">Two players, two games, one social network.</p>
      <Ask look="danger" label="Start over" title="Start over with two new players?" run={startOver}>
        <p>This browser forgets Ada's and Bob's accounts.</p>
      </Ask>
    </header>
    <main className="stack">
      <Guide />
      <div className="stage">
        <Phone device={ada} neighbour={bob} />
        <Phone device={bob} neighbour={ada} />
        <Cells />
      </div>
    </main>
  </div>,
);
