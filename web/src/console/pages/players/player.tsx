import type { Deletion, PlayerDetails } from "guildhall/proto";
import type { ReactNode } from "react";
import { usePlayer } from "../../api/reads";
import { Badge, Card, Page } from "../../parts/layout";
import { Loaded } from "../../parts/loading";
import { nameOn } from "../../parts/names";
import { Tabs } from "../../parts/tabs";
import { Time } from "../../parts/time";
import { AuditEvents } from "../audit/events";
import { AccountCards } from "./account";
import { Conduct } from "./conduct";
import { Impose } from "./impose";
import { ParentalSettings } from "./parental";
import { Restore, UndoDeletion } from "./restoring";
import { Friends, PlayersTeams } from "./social";
import { Delete, Export } from "./support";

export function Player({ id }: { id: string }): ReactNode {
  return <Loaded query={usePlayer(id)}>{(details) => <Details details={details} />}</Loaded>;
}

function Details({ details }: { details: PlayerDetails }): ReactNode {
  const { playerId: id, card, games } = details.account!;
  const about = (
    <>
      <code>{id}</code> <StateBadges details={details} />
    </>
  );
  const account = (
    <>
      <AccountCards details={details} />
      <ParentalSettings details={details} />
    </>
  );
  const social = (
    <>
      <Friends id={id} />
      <PlayersTeams id={id} games={games} />
    </>
  );
  const activity = (
    <Card title="Activity">
      <AuditEvents filter={{ playerId: id }} empty="Nothing has happened yet." />
    </Card>
  );
  return (
    <Page title={<bdi>{nameOn(card)}</bdi>} about={about} actions={<Actions details={details} />}>
      <DeletionNotice deletion={details.deletion!} />
      <Tabs
        of={{
          account: { title: "Account", view: account },
          conduct: { title: "Reports and sanctions", view: <Conduct details={details} /> },
          social: { title: "Friends and teams", view: social },
          activity: { title: "Activity", view: activity },
        }}
      />
    </Page>
  );
}

function Actions({ details }: { details: PlayerDetails }): ReactNode {
  const { playerId } = details.account!;
  const { state } = details.deletion!;
  if (isErased(details)) return null;
  return (
    <>
      {state === "scheduled" && <UndoDeletion details={details} />}
      <Export id={playerId} />
      <Restore details={details} />
      <Impose kind="mute" details={details} />
      <Impose kind="ban" details={details} />
      <Delete id={playerId} />
    </>
  );
}

export function isErased({ deletion }: PlayerDetails): boolean {
  return deletion!.state !== "none" && deletion!.state !== "scheduled";
}

export function StateBadges({ details }: { details: PlayerDetails }): ReactNode {
  const { bans, mutes } = details.account!;
  return (
    <>
      {details.deletion!.state !== "none" && <Badge tone="bad">deleted</Badge>}{" "}
      {bans.length > 0 && <Badge tone="bad">banned</Badge>} {mutes.length > 0 && <Badge tone="warn">muted</Badge>}
    </>
  );
}

function DeletionNotice({ deletion: { state, eraseAt } }: { deletion: Deletion }): ReactNode {
  const time = <Time at={eraseAt} />;
  const text = {
    scheduled: <>This account is closed, and will be erased on {time} unless the deletion is undone.</>,
    erasing: <>This account is being erased.</>,
    complete: <>This account was erased on {time}.</>,
  }[state];
  return text && <p className="error">{text}</p>;
}
