// Every tap that calls the server goes through this file. It gets feedback, runs once, and never runs later.

import { type ReactNode, useRef, useState } from "react";
import { Ask, type AskProps } from "../shared/forms";
import type { Device } from "./device";
import { useDevice } from "./hooks";
import { focusUnlessMovedOn } from "./late-focus";
import { explain } from "./refusals";

/** If this gives a text, the phone shows it as a toast. */
type Run = () => Promise<string | void>;

/** The SDK would keep a call until the network is back. That suits a message, but a tap must not act minutes later. */
export function failIfOffline(device: Device): void {
  const state = device.session.get()?.live.status.get().state;
  if (device.network.isCut.get() || state === "disconnected") {
    throw new Error("This phone is offline, so nothing was done. Try again when it is back online.");
  }
}

/** Runs one action at a time, and shows how it went. */
function useAction(): { isBusy: boolean; start: (run: Run) => void } {
  const device = useDevice();
  const [isBusy, setBusy] = useState(false);
  // A second tap can come before React has drawn the button as busy.
  const isRunning = useRef(false);

  const perform = async (run: Run): Promise<void> => {
    isRunning.current = true;
    setBusy(true);
    device.feedback.clear();
    try {
      failIfOffline(device);
      const toast = await run();
      if (toast) device.feedback.confirm(toast);
    } catch (error) {
      device.feedback.fail(error);
    }
    isRunning.current = false;
    setBusy(false);
  };
  const start = (run: Run): void => {
    if (!isRunning.current) void perform(run);
  };
  return { isBusy, start };
}

interface ActionProps {
  run: Run;
  look?: "primary" | "danger";
  isPressed?: boolean;
  isDisabled?: boolean;
  children: ReactNode;
}

/** An `Action` is a button that calls the server. */
export function Action({ run, look, isPressed, isDisabled, children }: ActionProps): ReactNode {
  const { isBusy, start } = useAction();
  return (
    <button
      type="button"
      className={look}
      aria-pressed={isPressed}
      aria-busy={isBusy}
      aria-disabled={isBusy}
      disabled={isDisabled}
      onClick={() => start(run)}
    >
      {children}
    </button>
  );
}

interface CodeFormProps {
  label: string;
  submit: string;
  run: (code: string) => ReturnType<Run>;
  takesFocus?: boolean;
}

/** A `CodeForm` takes a code that the player types. The code stays in the field if it is refused. */
export function CodeForm({ label, submit, run, takesFocus }: CodeFormProps): ReactNode {
  const { isBusy, start } = useAction();
  const [code, setCode] = useState("");
  const send = async (): ReturnType<Run> => {
    const toast = await run(code.trim());
    setCode("");
    return toast;
  };
  return (
    <form
      className="row"
      onSubmit={(event) => {
        event.preventDefault();
        start(send);
      }}
    >
      <input
        className="grow"
        aria-label={label}
        placeholder={label}
        autoComplete="off"
        ref={takesFocus ? focusUnlessMovedOn : undefined}
        required
        value={code}
        onChange={(event) => setCode(event.target.value)}
      />
      <button aria-busy={isBusy} aria-disabled={isBusy}>
        {submit}
      </button>
    </form>
  );
}

/** A `DialogAction` asks in a dialog before it calls the server. */
export function DialogAction({ run, ...props }: AskProps): ReactNode {
  const device = useDevice();
  const runIfOnline: AskProps["run"] = async (values) => {
    failIfOffline(device);
    try {
      return await run(values);
    } catch (error) {
      throw new Error(explain(error), { cause: error });
    }
  };
  return <Ask {...props} run={runIfOnline} />;
}

/** The first click may finish so quickly that the second would repeat it, or hit a button that has taken its place. */
export function ignoreDoubleClicks(): void {
  const ignore = (event: MouseEvent): void => {
    const isOnButton = event.target instanceof Element && event.target.closest("button");
    if (event.detail < 2 || !isOnButton) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", ignore, { capture: true });
}
