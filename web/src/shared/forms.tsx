import { GuildhallError } from "guildhall";
import { cloneElement, type ReactElement, type ReactNode, useEffect, useId, useRef, useState } from "react";

export function describe(error: unknown): string {
  const text =
    error instanceof GuildhallError ? error.rawMessage : error instanceof Error ? error.message : "it failed";
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** A form's fields, by name. */
export interface Values {
  text(name: string): string;
  all(name: string): string[];
  has(name: string): boolean;
}

export function Field({
  label,
  hint,
  children,
}: {
  label: string;
  hint?: string;
  children: ReactElement<{ id?: string; "aria-describedby"?: string }>;
}): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {cloneElement(children, { id, "aria-describedby": hint && `${id}-hint` })}
      {hint && (
        <span id={`${id}-hint`} className="muted">
          {hint}
        </span>
      )}
    </div>
  );
}

export function Check({
  label,
  name,
  value,
  checked,
}: {
  label: string;
  name: string;
  value?: string;
  checked?: boolean;
}): ReactNode {
  return (
    <label className="check">
      <input type="checkbox" name={name} value={value} defaultChecked={checked} /> {label}
    </label>
  );
}

interface FormProps {
  submit: string;
  danger?: boolean;
  run: (values: Values) => Promise<unknown>;
  cancel?: () => void;
  children?: ReactNode;
}

/** What was typed stays when `run` fails. */
export function Form({ submit, danger, run, cancel, children }: FormProps): ReactNode {
  const [state, setState] = useState<{ isBusy?: boolean; error?: string }>({});
  const send = (form: HTMLFormElement): void => {
    const data = new FormData(form);
    const all = (name: string): string[] => data.getAll(name) as string[];
    setState({ isBusy: true });
    Promise.resolve()
      .then(() => run({ all, text: (name) => all(name)[0]?.trim() ?? "", has: (name) => data.has(name) }))
      .then(
        () => setState({}),
        (error) => setState({ error: describe(error) }),
      );
  };
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        if (!state.isBusy) send(event.currentTarget);
      }}
    >
      {children}
      {state.error && (
        <p className="error" role="alert">
          {state.error}
        </p>
      )}
      <div className="row end">
        {cancel && (
          <button type="button" onClick={cancel}>
            Cancel
          </button>
        )}
        <button className={danger ? "primary danger" : "primary"} aria-disabled={state.isBusy}>
          {state.isBusy ? "Working…" : submit}
        </button>
      </div>
    </form>
  );
}

export interface AskProps {
  label: string;
  title: string;
  submit?: string;
  look?: "primary" | "danger";
  /** What it gives, if anything, is shown in place of the form. */
  run: (values: Values) => Promise<ReactNode | void>;
  children?: ReactNode;
}

/** A button that asks in a dialog before it acts. */
export function Ask({ label, title, submit = label, look, run, children }: AskProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  const done = useRef<HTMLButtonElement>(null);
  const [open, setOpen] = useState<{ result?: ReactNode }>();
  const close = (): void => dialog.current?.close();
  useEffect(() => {
    if (open) dialog.current?.showModal();
    done.current?.focus();
  }, [open, dialog, done]);
  const act = async (values: Values): Promise<void> => {
    const result = await run(values);
    if (result) setOpen({ result });
    else close();
  };
  return (
    <>
      <button type="button" className={look} onClick={() => setOpen({})}>
        {label}
      </button>
      {open && (
        <dialog ref={dialog} aria-labelledby={heading} onClose={() => setOpen(undefined)}>
          <div className="stack">
            <h2 id={heading}>{title}</h2>
            {open.result ? (
              <>
                {open.result}
                <div className="row end">
                  <button ref={done} className="primary" onClick={close}>
                    Done
                  </button>
                </div>
              </>
            ) : (
              <Form submit={submit} danger={look === "danger"} run={act} cancel={close}>
                {children}
              </Form>
            )}
          </div>
        </dialog>
      )}
    </>
  );
}
