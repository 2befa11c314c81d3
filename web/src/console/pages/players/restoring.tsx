// What support does for a player who has lost an account.

import type { PlayerDetails, WayIn } from "guildhall/proto";
import type { ReactNode } from "react";
import type { Values } from "../../../shared/forms";
import { admin } from "../../api/session";
import { serverNow } from "../../api/status";
import { Action } from "../../editing/action";
import { type Choice, choicesOf, type FieldSpec, type FieldSpecs } from "../../editing/draft";
import { Inputs } from "../../editing/inputs";
import { PlayerName } from "../../parts/names";
import { fromTimeInput } from "../../parts/time";
import { wayInWords } from "./account";

const REASON: FieldSpec = {
  label: "Reason",
  hint: "For the audit log, such as a ticket's number. The player is not shown it.",
  value: "",
  required: true,
};

export function UndoDeletion({ details }: { details: PlayerDetails }): ReactNode {
  const { playerId } = details.account!;
  const undo = async (values: Values): Promise<ReactNode> => {
    const reply = await admin.undoDeletion({ playerId, reason: values.text("reason") });
    return <Restored {...reply} />;
  };
  const title = (
    <>
      Undo the deletion of <PlayerName id={playerId} />?
    </>
  );
  return (
    <Action needs="moderate" look="primary" label="Undo deletion" title={title} run={undo}>
      <p>The account opens again, as it was when it was deleted. If a thief deleted it, use Restore instead.</p>
      <Inputs fields={{ reason: REASON }} />
    </Action>
  );
}

function restoreFields({ account, removedWaysIn }: PlayerDetails): FieldSpecs {
  const { playerId, formerPlayerIds, waysIn } = account!;
  const ways = [...waysIn, ...removedWaysIn].map((way): Choice => [way.id, wayInWords(way)]);
  const owner: FieldSpec = {
    label: "The owner's id then",
    hint: "Accounts have been merged into this one, and one of them may be the thief's.",
    kind: "select",
    choices: [["", "Choose…"], ...choicesOf([playerId, ...formerPlayerIds])],
    value: "",
    required: true,
  };
  return {
    asOf: {
      label: "As it was at",
      hint: "Just before the thief's first step, which Activity shows. In your time zone.",
      kind: "time",
      value: "",
      required: true,
    },
    ...(formerPlayerIds.length > 0 && { owner }),
    reason: REASON,
    revokeWayInIds: { label: "Also revoke, such as a stolen phone", kind: "checks", choices: ways, value: "" },
  };
}

export function Restore({ details }: { details: PlayerDetails }): ReactNode {
  const { playerId } = details.account!;
  const restore = async (values: Values): Promise<ReactNode> => {
    const asOf = fromTimeInput(values.text("asOf"));
    if (asOf > serverNow()) throw new Error("“As it was at” must be in the past.");
    const reply = await admin.restorePlayer({
      playerId: values.text("owner") || playerId,
      asOf,
      reason: values.text("reason"),
      revokeWayInIds: values.all("revokeWayInIds"),
      despiteMerge: values.has("owner"),
    });
    return <Restored {...reply} />;
  };
  const title = (
    <>
      Give the account of <PlayerName id={playerId} /> back to its owner?
    </>
  );
  return (
    <Action needs="moderate" look="danger" label="Restore" title={title} run={restore}>
      <p>
        This is for a stolen account. It gets the ways in that it had at an earlier time, and a deletion is called off.
        Every later way in, sign-in and code is revoked.
      </p>
      <Inputs fields={restoreFields(details)} />
    </Action>
  );
}

function Restored({ player, notRestored }: { player?: PlayerDetails; notRestored: WayIn[] }): ReactNode {
  const list = (ways: WayIn[]): ReactNode => (
    <ul className="bullets">
      {ways.map((way) => (
        <li key={way.id}>{wayInWords(way)}</li>
      ))}
    </ul>
  );
  return (
    <>
      <p>The owner can sign in again with:</p>
      {list(player?.account?.waysIn ?? [])}
      {notRestored.length > 0 && (
        <div className="notice">These now belong to an older account, and stay there: {list(notRestored)}</div>
      )}
    </>
  );
}
