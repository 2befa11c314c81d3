// Every change that could undo a colleague's goes through here.

import { reasonOf } from "guildhall";
import { type ReactNode, useRef, useState } from "react";
import { type Outcome, STAY_OPEN, type Values } from "../../shared/forms";
import { serverNow } from "../api/status";
import { ActionDialog } from "./action";
import { DialogButton, type DialogProps, type Opening } from "./dialog-host";
import { changedIn, type Draft, draftOf, type FieldSpecs, merge } from "./draft";
import { Inputs } from "./inputs";
import { CONFIRMED, Conflict, Warning } from "./notices";
import { differences } from "./summary";

export interface Change<Value, Name extends string = string> {
  /** The value that the person has seen. Send its version as `ifVersion`. */
  base: Value;
  changed: Name[];
  /** This is true once a colleague's change has made a save fail. */
  isAfterConflict: boolean;
  clientId: string;
  /** The server's time when this draft was first sent. A retry therefore asks for exactly the same. */
  time: bigint;
}

/** Something that has a version, and the means to read it again after a conflict. */
export interface Source<Value> {
  value: Value;
  reload: () => Promise<Value>;
  /** This describes what the version covers beyond the form, so that a conflict can show it. */
  covers?: (value: Value) => FieldSpecs;
}

interface EditProps<Value, Name extends string> extends DialogProps {
  source: Source<Value>;
  fields?: (value: Value) => FieldSpecs<Name>;
  /** If this returns a text, the person must confirm it before anything is saved. */
  warn?: (draft: Draft<Name>, change: Change<Value, Name>) => string | undefined;
  save: (draft: Draft<Name>, change: Change<Value, Name>) => Promise<Outcome>;
}

export function Edit<Value, Name extends string = never>(props: EditProps<Value, Name>): ReactNode {
  return <DialogButton {...props} render={(opening) => <EditDialog {...props} opening={opening} />} />;
}

function EditDialog<Value, Name extends string>(props: EditProps<Value, Name> & { opening: Opening }): ReactNode {
  const { source, fields = () => ({}) as FieldSpecs<Name>, warn, save, children } = props;
  const [form, setForm] = useState({ base: source.value, inputs: fields(source.value), conflicts: 0 });
  const [theirChanges, setTheirChanges] = useState<string[]>();
  const [warning, setWarning] = useState<string>();
  const firstSent = useRef({ draft: "", time: 0n });
  const { base } = form;

  const showConflict = async (draft: Draft<Name>): Promise<void> => {
    const latest = await source.reload();
    const everything = (value: Value): FieldSpecs => ({ ...source.covers?.(value), ...fields(value) });
    setTheirChanges(differences(everything(base), everything(latest)));
    setForm({ base: latest, inputs: merge(fields(base), draft, fields(latest)), conflicts: form.conflicts + 1 });
  };

  const run = async (values: Values, clientId: string): Promise<Outcome> => {
    const draft = draftOf(fields(base), values);
    const text = JSON.stringify([draft, form.conflicts]);
    if (firstSent.current.draft !== text) firstSent.current = { draft: text, time: serverNow() };
    const changed = changedIn(fields(base), draft);
    const change = { base, changed, isAfterConflict: form.conflicts > 0, clientId, time: firstSent.current.time };

    const risk = warn?.(draft, change);
    setWarning(risk);
    if (risk && (risk !== warning || !values.has(CONFIRMED))) return STAY_OPEN;
    try {
      return await save(draft, change);
    } catch (error) {
      if (reasonOf(error) !== "changed_meanwhile") throw error;
      await showConflict(draft);
      return STAY_OPEN;
    }
  };

  return (
    <ActionDialog {...props} run={run}>
      {theirChanges && <Conflict key={`conflict ${form.conflicts}`} changes={theirChanges} />}
      {children}
      <Inputs key={form.conflicts} fields={form.inputs} />
      {warning && <Warning key={warning} text={warning} />}
    </ActionDialog>
  );
}
