// A player adds an email to their account, and uses it to get the account back on another phone.

import type { Player } from "guildhall";
import { type ReactNode, useCallback, useState } from "react";
import { Action, CodeForm } from "../actions";
import { useDevice, useFetched, usePhone, useView } from "../hooks";
import { receiveMail } from "../mailbox";

export async function hasEmail(player: Player): Promise<boolean> {
  const { waysIn } = await player.account();
  return waysIn.some((wayIn) => wayIn.kind === "email");
}

export function AddEmail(): ReactNode {
  const device = useDevice();
  const { player } = usePhone();
  const { email } = useView(device.saved);
  const load = useCallback(() => hasEmail(player), [player]);
  const hadEmail = useFetched(load);
  const [isAdded, setAdded] = useState(false);

  const sendCode = async (): Promise<void> => {
    const proven = await device.signInAgain();
    await proven.sendLinkCode(email);
  };
  const link = async (code: string): Promise<void> => {
    const proven = await device.signInAgain();
    await proven.link({ email, code });
    setAdded(true);
  };
  if (hadEmail === undefined) return null;
  if (hadEmail || isAdded) {
    return (
      <p className="muted footnote" role="status">
        The account can be recovered with <span className="address">{email}</span>
      </p>
    );
  }
  return <EmailedCode label="Add an email" submit="Add" sendCode={sendCode} redeemCode={link} />;
}

export function Recovery(): ReactNode {
  const device = useDevice();
  const findOldPhone = async (): Promise<void> => {
    await device.open();
  };
  return (
    <>
      <div className="hero">
        <span className="avatar" aria-hidden>
          📱
        </span>
        <h3>A new phone</h3>
        <p className="muted">It knows nothing of {device.owner.displayName}, and the old one is lost.</p>
      </div>
      <EmailedCode
        label="Sign in by email"
        submit="Sign in"
        look="primary"
        sendCode={() => device.sendRecoveryCode()}
        redeemCode={(code) => device.recoverWithCode(code)}
      />
      <Action run={findOldPhone}>I have found the old phone</Action>
    </>
  );
}

interface EmailedCodeProps {
  label: string;
  submit: string;
  look?: "primary";
  sendCode: () => Promise<void>;
  redeemCode: (code: string) => Promise<void>;
}

/** This is no dialog, because a dialog would cover the mailbox. */
function EmailedCode({ label, submit, look, sendCode, redeemCode }: EmailedCodeProps): ReactNode {
  const device = useDevice();
  const { email } = useView(device.saved);
  const awaitsCode = useView(device.awaitsCode);
  const send = async (): Promise<void> => {
    await receiveMail(email, sendCode);
    device.awaitsCode.set(true);
  };
  if (!awaitsCode) {
    return (
      <Action look={look} run={send}>
        {label}
      </Action>
    );
  }
  return (
    <div className="offer stack">
      <p>
        Your code is in <a href="#mailbox">the mailbox</a>.
      </p>
      <CodeForm label="Code from the email" submit={submit} run={redeemCode} takesFocus />
      <Action run={send}>Send a new code</Action>
    </div>
  );
}
