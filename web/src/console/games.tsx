import { useQuery } from "@tanstack/react-query";
import { randomId } from "guildhall";
import type { GameSettings } from "guildhall/proto";
import type { ReactNode } from "react";
import { Check, Field, type Values } from "../shared/forms";
import { Action, Card, Facts, link, Loaded, Page, Secret, Table, Time } from "./parts";
import { admin, gamesQuery, useMay } from "./session";

const DAY_SECONDS = 24 * 3600;

export function Games({ id }: { id: string }): ReactNode {
  const query = useQuery(gamesQuery);
  const may = useMay();
  const create = async (values: Values): Promise<ReactNode> => {
    const { serverKey } = await admin.createGame({ id: values.text("id"), clientId: randomId() });
    return <Secret what="the game's server key" text={serverKey} />;
  };
  const rotate = async (values: Values): Promise<void> =>
    void (await admin.rotateSigningKey({ revokeAll: values.has("leaked"), clientId: randomId() }));
  if (id)
    return (
      <Page title={id} about={<a href="#games">All games</a>}>
        <Keys game={id} />
        <Settings game={id} />
      </Page>
    );
  const actions = (
    <>
      <Action
        role="admin"
        look="danger"
        label="Rotate the signing key"
        submit="Rotate"
        title="Sign tokens with the next key?"
        run={rotate}
      >
        <p>No player notices, and tokens that are out stay good.</p>
        <Check name="leaked" label="The keys have leaked: refuse every token until it is refreshed" />
      </Action>
      <Action role="admin" look="primary" label="New game" submit="Create" title="New game" run={create}>
        <Field label="Id" hint="Lower-case letters, digits, - and _. It cannot be changed.">
          <input name="id" required />
        </Field>
      </Action>
    </>
  );
  return (
    <Page title="Games" about="All of them share the same players." actions={actions}>
      <div className="card stack">
        <Loaded query={query}>
          {(games) => (
            <Table
              rows={games}
              empty="No game yet. Create one to let players sign in."
              columns={{
                Game: (game) => <a href={link("games", game)}>{game}</a>,
                Actions: (game) => may("moderator") && <a href={link("topics", `game/${game}`)}>Its topic</a>,
              }}
            />
          )}
        </Loaded>
      </div>
    </Page>
  );
}

function Keys({ game }: { game: string }): ReactNode {
  const query = useQuery({ queryKey: ["keys", game], queryFn: () => admin.listServerKeys({ game }) });
  const create = async (values: Values): Promise<ReactNode> => {
    const { serverKey } = await admin.createServerKey({ game, name: values.text("name"), clientId: randomId() });
    return <Secret what="the server key" text={serverKey} />;
  };
  const add = (
    <Action role="admin" label="New key" submit="Create" title="New server key" run={create}>
      <Field label="Name" hint="To tell it from the game's other keys.">
        <input name="name" required />
      </Field>
    </Action>
  );
  return (
    <Card title="Server keys" actions={add}>
      <Loaded query={query}>
        {({ keys }) => (
          <Table
            rows={keys}
            rowKey={(key) => key.id}
            empty="This game has no key, so its servers cannot call."
            columns={{
              Name: (key) => key.name || "The first key",
              Id: (key) => <code>{key.id}</code>,
              Created: (key) => <Time at={key.createdAt} />,
              Actions: ({ id }) => (
                <Action
                  role="admin"
                  look="danger"
                  label="Revoke"
                  title="Revoke this key?"
                  run={async (values) =>
                    void (await admin.revokeServerKey({ game, id, endSignIns: values.has("leaked") }))
                  }
                >
                  <p>Servers that use it are refused from now on. This cannot be undone.</p>
                  <Check name="leaked" label="It has leaked: also end the sign-ins that it made" />
                </Action>
              ),
            }}
          />
        )}
      </Loaded>
    </Card>
  );
}

function Settings({ game }: { game: string }): ReactNode {
  const query = useQuery({ queryKey: ["settings", game], queryFn: () => admin.getGameSettings({ game }) });
  return (
    <Card title="Settings" actions={query.data && <EditSettings old={query.data} />}>
      <Loaded query={query}>
        {(settings) => (
          <Facts
            of={{
              "Allowed origins": settings.allowedOrigins.join(", "),
              "Blocked words": settings.blockedWords.length.toLocaleString(),
              "Reserved presence keys": settings.reservedPresenceKeys.join(", "),
              "Kinds of team": settings.teamKinds
                .map(({ name, lasting }) => (lasting ? `${name} (lasting)` : name))
                .join(", "),
              "Messages are kept for": `${(settings.chatRetentionSeconds / DAY_SECONDS).toLocaleString()} days`,
              "A party keeps a seat for": `${settings.partyGraceSeconds} seconds`,
            }}
          />
        )}
      </Loaded>
    </Card>
  );
}

function EditSettings({ old }: { old: GameSettings }): ReactNode {
  const save = async (values: Values): Promise<void> => {
    const list = (name: string): string[] =>
      values
        .text(name)
        .split("\n")
        .map((line) => line.trim())
        .filter(Boolean);
    await admin.putGameSettings({
      game: old.game,
      // The mask names the settings of this form, so that all others stay as they are.
      updateMask: [
        "allowedOrigins",
        "blockedWords",
        "reservedPresenceKeys",
        "teamKinds",
        "chatRetentionSeconds",
        "partyGraceSeconds",
      ],
      allowedOrigins: list("origins"),
      blockedWords: list("words"),
      reservedPresenceKeys: list("reserved"),
      teamKinds: [
        ...list("parties").map((name) => ({ name })),
        ...list("clans").map((name) => ({ name, lasting: true })),
      ],
      chatRetentionSeconds: Math.round(Number(values.text("days")) * DAY_SECONDS),
      partyGraceSeconds: Number(values.text("grace")),
    });
  };
  const kinds = (lasting: boolean): string[] =>
    old.teamKinds.filter((kind) => kind.lasting === lasting).map((kind) => kind.name);
  const lines = (label: string, name: string, items: string[], hint?: string): ReactNode => (
    <Field label={label} hint={hint}>
      <textarea name={name} rows={2} defaultValue={items.join("\n")} />
    </Field>
  );
  return (
    <Action role="admin" label="Edit" submit="Save" title={`Settings of ${old.game}`} run={save}>
      <p className="muted">Put one entry on each line.</p>
      {lines(
        "Allowed origins",
        "origins",
        old.allowedOrigins,
        "Web pages that may call as this game's players, such as https://play.example.com.",
      )}
      {lines("Blocked words", "words", old.blockedWords, "With a * at either end, parts of words too.")}
      {lines("Reserved presence keys", "reserved", old.reservedPresenceKeys)}
      <div className="pair">
        {lines("Kinds of party", "parties", kinds(false))}
        {lines("Lasting kinds of team", "clans", kinds(true))}
        <Field label="Days that messages are kept">
          <input
            name="days"
            type="number"
            step="any"
            min={0}
            defaultValue={old.chatRetentionSeconds / DAY_SECONDS}
            required
          />
        </Field>
        <Field label="Seconds that a party keeps a seat">
          <input name="grace" type="number" min={1} defaultValue={old.partyGraceSeconds} required />
        </Field>
      </div>
    </Action>
  );
}
