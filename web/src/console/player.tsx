import { useQuery } from "@tanstack/react-query";
import { toDate } from "guildhall";
import type { Account, PlayerDetails } from "guildhall/proto";
import { type ReactNode, useState } from "react";
import { AuditEvents } from "./audit";
import { Named } from "./names";
import { Card, Facts, link, Loaded, Page, Paged, Table, Tabs, Time } from "./parts";
import { Impose, Sanctions } from "./sanctions";
import { admin, useMay } from "./session";
import { Delete, Export, Restore } from "./support";

const RELATIONS = { friend: "Friends", received: "Asked by", sent: "Has asked", blocked: "Blocked" };

export function Player({ id }: { id: string }): ReactNode {
  const query = useQuery({
    queryKey: ["player", id],
    queryFn: () => admin.getPlayer({ by: { case: "playerId", value: id } }),
    // An erasure that is about to happen shows when it has.
    refetchInterval: ({ state }) => {
      const { state: stage = "", eraseAt = 0n } = state.data?.deletion ?? {};
      return ["scheduled", "erasing"].includes(stage) && toDate(eraseAt).getTime() < Date.now() + 60_000 && 1000;
    },
  });
  return <Loaded query={query}>{(details) => <Details details={details} account={details.account!} />}</Loaded>;
}

function Details({ details, account }: { details: PlayerDetails; account: Account }): ReactNode {
  const [{ playerId: id, card }, { state, eraseAt }] = [account, details.deletion!];
  const name = card?.displayName.trim() || card?.handle || "Unnamed player";
  const may = useMay();
  const actions = ["none", "scheduled"].includes(state) && (
    <>
      <Export id={id} />
      <Restore details={details} />
      <Impose kind="mute" id={id} />
      <Impose kind="ban" id={id} />
      <Delete id={id} />
    </>
  );
  return (
    <Page title={<bdi>{name}</bdi>} about={<code>{id}</code>} actions={actions}>
      {state === "scheduled" && (
        <p className="error">
          This account is closed, and will be erased on <Time at={eraseAt} /> unless it is restored.
        </p>
      )}
      {state === "erasing" && <p className="error">This account is being erased.</p>}
      {state === "complete" && (
        <p className="error">
          This account was erased on <Time at={eraseAt} />.
        </p>
      )}
      <Card title="Account">
        <Facts
          of={{
            Handle: card?.handle,
            "Friend code": account.friendCode,
            Games: account.games.join(", "),
            "Age band": account.ageBand,
            Created: account.createdAt > 0n && <Time at={account.createdAt} />,
            "Backup codes left": String(account.backupCodesLeft),
            "Former ids": account.formerPlayerIds.join(", "),
            Topics: may("moderator") && (
              <>
                <a href={link("topics", `player/${id}`)}>player</a>, <a href={link("topics", `home/${id}`)}>home</a>
              </>
            ),
          }}
        />
      </Card>
      <Sanctions account={account} />
      <div className="pair">
        <Card title="Ways in">
          <Table
            rows={[...account.waysIn, ...details.removedWaysIn]}
            empty="None."
            columns={{
              "Way in": (way) => (
                <>
                  <bdi>{way.label || "Unnamed"}</bdi>
                  <div className="muted">
                    {way.kind} {way.issuer}
                  </div>
                </>
              ),
              Added: (way) => (
                <>
                  <Time at={way.addedAt} />
                  {way.removedAt > 0n && (
                    <div className="muted">
                      removed <Time at={way.removedAt} />
                    </div>
                  )}
                </>
              ),
            }}
          />
        </Card>
        <Card title="Devices">
          <Table
            rows={details.devices}
            empty="Not signed in anywhere."
            columns={{
              Device: (device) => (
                <>
                  <bdi>{device.name || "Unnamed"}</bdi>
                  <div className="muted">{device.games.join(", ")}</div>
                </>
              ),
              "Last seen": (device) => <Time at={device.lastSeenAt} />,
            }}
          />
        </Card>
      </div>
      <Friends id={id} />
      <Card title="Activity">
        <AuditEvents playerId={id} />
      </Card>
    </Page>
  );
}

function Friends({ id }: { id: string }): ReactNode {
  const [relation, setRelation] = useState<keyof typeof RELATIONS>("friend");
  return (
    <Card title="Friends" actions={<Tabs of={RELATIONS} chosen={relation} choose={setRelation} />}>
      <Paged
        name={["friends", id, relation]}
        fetch={(pageToken) => admin.listFriends({ playerId: id, relation, pageToken })}
        items={(page) => page.friends}
      >
        {(friends) =>
          friends.length === 0 ? (
            <p className="empty">Nobody.</p>
          ) : (
            <ul className="people">
              {friends.map(({ playerId, card }) => (
                <li key={playerId}>
                  <Named id={playerId} card={card} />
                </li>
              ))}
            </ul>
          )
        }
      </Paged>
    </Card>
  );
}
