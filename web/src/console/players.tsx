import { Code, GuildhallError } from "guildhall";
import type { Account } from "guildhall/proto";
import { type ReactNode, useState } from "react";
import { Field, Form } from "../shared/forms";
import { Named } from "./names";
import { Card, link, Page, Table } from "./parts";
import { Player } from "./player";
import { admin, gamesQuery, queries } from "./session";

interface Match {
  by: string;
  account: Account;
}

/** Tries the text as every kind of name that a player can have. */
async function search(value: string): Promise<Match[]> {
  const games = await queries.fetchQuery(gamesQuery);
  const ways = [
    { by: "Player id", case: "playerId" as const, game: "" },
    { by: "Email", case: "email" as const, game: "" },
    { by: "Handle", case: "handle" as const, game: "" },
    { by: "Friend code", case: "friendCode" as const, game: "" },
    ...games.map((game) => ({ by: `Id in ${game}`, case: "externalId" as const, game })),
  ];
  const found = ways.map(async (way): Promise<Match[]> => {
    try {
      const { account } = await admin.getPlayer({ by: { case: way.case, value }, game: way.game });
      return account ? [{ by: way.by, account }] : [];
    } catch (error) {
      if (error instanceof GuildhallError && [Code.NotFound, Code.InvalidArgument].includes(error.code)) return [];
      throw error;
    }
  });
  return (await Promise.all(found)).flat();
}

export function Players({ id }: { id: string }): ReactNode {
  const [matches, setMatches] = useState<Match[]>();
  const find = async (text: string): Promise<void> => {
    const found = await search(text);
    if (found.length === 1) location.hash = link("players", found[0]!.account.playerId);
    else setMatches(found);
  };
  if (id) return <Player id={id} />;
  return (
    <Page title="Players" about="Each player that you look at is noted in the audit log.">
      <div className="card">
        <Form submit="Search" run={(values) => find(values.text("text"))}>
          <Field
            label="Find a player"
            hint="A whole email, handle, friend code, player id, or a game's own id for them."
          >
            <input name="text" type="search" required autoFocus />
          </Field>
        </Form>
      </div>
      {matches && (
        <Card title="Matches">
          <Table
            rows={matches}
            empty="No player goes by that. Display names cannot be searched."
            columns={{
              Player: ({ account }) => <Named id={account.playerId} card={account.card} />,
              "Found by": ({ by }) => by,
              Games: ({ account }) => account.games.join(", "),
            }}
          />
        </Card>
      )}
    </Page>
  );
}
