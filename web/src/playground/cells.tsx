import type { Change } from "guildhall";
import type { ReactNode } from "react";
import { Store, useView } from "./store";

const SHOWN_MAX = 100;

const flow = new Store<(Change & { number: number; to: string })[]>([]);

export function record(to: string, change: Change): void {
  const earlier = flow.get();
  flow.set([{ ...change, to, number: (earlier[0]?.number ?? 0) + 1 }, ...earlier.slice(0, SHOWN_MAX - 1)]);
}

function shortened(text: string): string {
  return text.replace(/\b([0-9a-z]{4})[0-9a-z]{16,}/g, "$1…");
}

export function Cells(): ReactNode {
  const changes = useView(flow);
  return (
    <section className="flow" aria-label="Cells">
      <div>
        <h2>Cells, as they arrive</h2>
        <p className="muted">
          Every feature is the same thing: a value in a topic, stored and then sent to its followers.
        </p>
      </div>
      {changes.length === 0 && <p className="empty">Nothing has arrived yet.</p>}
      <ol tabIndex={0} aria-label="Newest first">
        {changes.map(({ number, to, topic, type, key, value }) => (
          <li key={number}>
            <span className="badge">→ {to}</span>
            <code>
              <b>{shortened(topic)}</b> {shortened(`${type} ${key}`)}
            </code>
            <code className={value === undefined ? "value gone" : "value"}>
              {value === undefined
                ? "removed"
                : shortened(
                    topic.startsWith("chat/") && key === "message"
                      ? ((JSON.parse(value) as { text?: string }).text ?? "")
                      : value,
                  ) || "set"}
            </code>
          </li>
        ))}
      </ol>
    </section>
  );
}
