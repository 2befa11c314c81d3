import { useQuery } from "@tanstack/react-query";
import { randomId } from "guildhall";
import type { Operator } from "guildhall/proto";
import type { ReactNode } from "react";
import { Ask, Field, type Values } from "../shared/forms";
import { Action, Loaded, Page, Secret, Table } from "./parts";
import { admin, useCaller } from "./session";

const ROLES = {
  viewer: "Viewer: sees players, reports and results",
  moderator: "Moderator: also sanctions, restores and reads chats",
  admin: "Admin: also games, keys, campaigns and operators",
};

function RoleField({ role }: { role: string }): ReactNode {
  return (
    <Field label="Role">
      <select name="role" defaultValue={role}>
        {Object.entries(ROLES).map(([name, label]) => (
          <option key={name} value={name}>
            {label}
          </option>
        ))}
      </select>
    </Field>
  );
}

export function Operators(): ReactNode {
  const query = useQuery({ queryKey: ["operators"], queryFn: () => admin.listOperators({}) });
  const add = async (values: Values): Promise<ReactNode> => {
    const name = values.text("name").toLowerCase();
    if (query.data?.operators.some((operator) => operator.name === name))
      throw new Error("an operator has this name already");
    const { password } = await admin.putOperator({ name, role: values.text("role"), clientId: randomId() });
    return <Secret what="their password" text={password} />;
  };
  const actions = (
    <Action role="admin" look="primary" label="New operator" submit="Add" title="New operator" run={add}>
      <Field label="Name" hint="What they sign in with, such as their email.">
        <input name="name" required />
      </Field>
      <RoleField role="viewer" />
    </Action>
  );
  return (
    <Page title="Operators" about="Your staff. The audit log names whoever acts." actions={actions}>
      <div className="card stack">
        <Loaded query={query}>
          {({ operators }) => (
            <Table
              rows={operators}
              rowKey={(operator) => operator.name}
              empty="No operator yet. Add yourself, and put the admin key away."
              columns={{
                Name: ({ name }) => <bdi>{name}</bdi>,
                Role: ({ role }) => <span className="badge">{role}</span>,
                Actions: (operator) => <Manage operator={operator} />,
              }}
            />
          )}
        </Loaded>
      </div>
    </Page>
  );
}

function Manage({ operator: { name, role } }: { operator: Operator }): ReactNode {
  const isMe = useCaller().data?.name === name;
  const setRole = async (role: string): Promise<void> => {
    // Putting a role would bring back someone who has been removed since the list was read.
    if (!(await admin.listOperators({})).operators.some((operator) => operator.name === name))
      throw new Error("they have been removed");
    await admin.putOperator({ name, role });
  };
  const reset = async (): Promise<ReactNode> => {
    const { password } = await admin.putOperator({ name, newPassword: true, clientId: randomId() });
    return (
      <>
        <Secret what="the new password" text={password} />
        {isMe && <p>You will have to sign in again with it.</p>}
      </>
    );
  };
  return (
    <div className="row end">
      <Action
        role="admin"
        label="Change role"
        submit="Save"
        title={`The role of ${name}`}
        run={(values) => setRole(values.text("role"))}
      >
        <RoleField role={role} />
      </Action>
      {/* It reads nothing again, which with one's own sign-in ended would hide the password. */}
      <Ask look="danger" label="New password" title={`Give ${name} a new password?`} run={reset}>
        <p>The old one stops working, and they are signed out.</p>
      </Ask>
      <Action
        role="admin"
        look="danger"
        label="Remove"
        title={`Remove ${name}?`}
        run={async () => void (await admin.deleteOperator({ name }))}
      >
        <p>They are signed out at once.</p>
      </Action>
    </div>
  );
}
