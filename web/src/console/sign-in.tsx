import { type ReactNode, useState } from "react";
import { Field, Form, type Values } from "../shared/forms";
import { endpoint, setToken } from "./session";

export function SignIn({ notice }: { notice: string }): ReactNode {
  const [hasKey, setHasKey] = useState(false);
  const signIn = async (values: Values): Promise<void> => {
    const password = values.text("password");
    if (hasKey) await endpoint.admin(password).getCaller({});
    setToken(hasKey ? password : (await endpoint.admin("").signIn({ name: values.text("name"), password })).token);
  };
  return (
    <main className="sign-in card stack">
      <h1 className="brand">
        <img src="/icon.svg" alt="" width="32" height="32" /> Guildhall console
      </h1>
      {notice && (
        <p role="status" className="muted">
          {notice}
        </p>
      )}
      <Form key={String(hasKey)} submit="Sign in" run={signIn}>
        {!hasKey && (
          <Field label="Name">
            <input name="name" autoComplete="username" required autoFocus />
          </Field>
        )}
        <Field
          label={hasKey ? "Admin key" : "Password"}
          hint={
            hasKey ? "It is in the file admin-key in the data folder, unless GUILDHALL_ADMIN_KEY is set." : undefined
          }
        >
          <input name="password" type="password" autoComplete="current-password" required autoFocus={hasKey} />
        </Field>
      </Form>
      <button className="link" onClick={() => setHasKey(!hasKey)}>
        {hasKey ? "Sign in as an operator" : "First time? Use the admin key"}
      </button>
    </main>
  );
}
