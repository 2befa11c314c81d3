// What support does with a whole account.

import { joinExport, toMicros } from "guildhall";
import type { PlayerDetails } from "guildhall/proto";
import type { ReactNode } from "react";
import { Check, Field, type Values } from "../shared/forms";
import { Action } from "./parts";
import { admin, useMay } from "./session";

export function Export({ id }: { id: string }): ReactNode {
  const download = async (): Promise<void> => {
    const whole = await joinExport((pageToken) => admin.exportPlayer({ playerId: id, pageToken }));
    const href = URL.createObjectURL(new Blob([JSON.stringify(whole, null, 2)], { type: "application/json" }));
    Object.assign(document.createElement("a"), { href, download: `player-${id}.json` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  return (
    <Action role="moderator" label="Export" submit="Download" title="Export this player's data?" run={download}>
      <p>The file has everything held about them, including their messages. Send it only to the account's owner.</p>
    </Action>
  );
}

export function Restore({ details }: { details: PlayerDetails }): ReactNode {
  const { playerId, formerPlayerIds, waysIn } = details.account!;
  const restore = async (values: Values): Promise<ReactNode> => {
    const { player, notRestored } = await admin.restorePlayer({
      playerId: values.text("owner") || playerId,
      asOf: toMicros(new Date(values.text("asOf"))),
      reason: values.text("reason"),
      revokeWayInIds: values.all("revoke"),
      despiteMerge: values.has("owner"),
    });
    const names = (ways: typeof waysIn): string => ways.map((way) => `${way.kind} ${way.label}`).join(", ");
    return (
      <>
        <p>The owner can sign in again with: {names(player?.account?.waysIn ?? [])}.</p>
        {notRestored.length > 0 && (
          <p className="error">These now belong to an older account, and stay there: {names(notRestored)}.</p>
        )}
      </>
    );
  };
  return (
    <Action role="moderator" look="danger" label="Restore" title="Give this account back to its owner?" run={restore}>
      <p>
        It gets the ways in that it had at an earlier time, and a deletion is called off. Every later way in, sign-in
        and code is revoked.
      </p>
      <Field label="As it was at" hint="Just before the thief's first step, which Activity shows. In your time zone.">
        <input name="asOf" type="datetime-local" step={1} required />
      </Field>
      {formerPlayerIds.length > 0 && (
        <Field
          label="The owner's id then"
          hint="Accounts have been merged into this one, and one of them may be the thief's."
        >
          <select name="owner" required>
            <option value="">Choose…</option>
            {[playerId, ...formerPlayerIds].map((id) => (
              <option key={id}>{id}</option>
            ))}
          </select>
        </Field>
      )}
      <Field label="Reason" hint="For the audit log, such as a ticket's number.">
        <input name="reason" required />
      </Field>
      <fieldset>
        <legend>Also revoke, such as a stolen phone</legend>
        {[...waysIn, ...details.removedWaysIn].map((way, index) => (
          <Check key={index} name="revoke" value={way.id} label={`${way.kind} ${way.label}`} />
        ))}
      </fieldset>
    </Action>
  );
}

export function Delete({ id }: { id: string }): ReactNode {
  const remove = async (values: Values): Promise<void> =>
    void (await admin.deletePlayer({ playerId: id, immediately: values.has("now") }));
  return (
    <Action role="moderator" look="danger" label="Delete" title="Delete this account?" run={remove}>
      <p>It is closed at once in every game, and erased when the undo period is over.</p>
      {useMay()("admin") && <Check name="now" label="Erase it now. This cannot be undone." />}
    </Action>
  );
}
