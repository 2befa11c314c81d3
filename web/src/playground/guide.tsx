import type { ReactNode } from "react";
import { Store, useView } from "./store";

const STEPS = {
  "Make friends": "On Ada's phone, open Friends and add Bob. Then accept on his, in another game.",
  "Change a build": "Open Friends on one phone, and pick another build on the other's Home.",
  "Chat and react": "Press Chat beside a friend, send something, and react to it on the other phone.",
  "Claim a promotion": "Follow the promotion on Ada's Home into a fresh install, and claim the reward there.",
  "Team up": "Start a party, invite a friend who is in the same game, get ready, and start the match.",
  "Move to a new phone": "Press New phone. The account moves with a code, and the old phone is signed out.",
  "Cut the network": "Cut one phone's network, write to it from the other, and connect it again.",
};

type Step = keyof typeof STEPS;

const done = new Store<Step[]>([], "guildhall-steps");

export function tick(step: Step): void {
  if (!done.get().includes(step)) done.set([...done.get(), step]);
}

export function Guide(): ReactNode {
  const ticked = useView(done);
  const steps = Object.keys(STEPS) as Step[];
  const next = steps.find((step) => !ticked.includes(step));
  return (
    <section className="guide" aria-label="Things to try">
      <ol className="row">
        {steps.map((step, index) => (
          <li
            key={step}
            title={STEPS[step]}
            className={ticked.includes(step) ? "badge good" : "badge"}
            aria-current={step === next ? "step" : undefined}
          >
            {ticked.includes(step) ? "✓" : `${index + 1}.`} {step}
          </li>
        ))}
      </ol>
      <p role="status">{next ? STEPS[next] : "That is the tour. Now report a message, and find it in the console."}</p>
    </section>
  );
}
