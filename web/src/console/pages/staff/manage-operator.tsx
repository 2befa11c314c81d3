import type { Operator } from "guildhall/proto";
import type { ReactNode } from "react";
import { useCaller } from "../../api/roles";
import { admin } from "../../api/session";
import { Action } from "../../editing/action";
import { type Choice, type Draft, type FieldSpec, type FieldSpecs, toCheck } from "../../editing/draft";
import { type Change, Edit } from "../../editing/edit";
import { Secret } from "../../parts/layout";

const ROLES: Choice[] = [
  ["marketer", "Marketer: runs campaigns, and sees no player"],
  ["viewer", "Viewer: sees players, reports and results"],
  ["moderator", "Moderator: also sanctions, restores and reads chats"],
  ["admin", "Admin: does everything"],
];

export function roleField(role: string): FieldSpec {
  return { label: "Role", kind: "select", choices: ROLES, value: role };
}

function covers({ role, hasSecondFactor }: Operator): FieldSpecs {
  return { role: roleField(role), factor: { label: "Second factor", kind: "check", value: toCheck(hasSecondFactor) } };
}

async function readOperator(name: string): Promise<Operator> {
  const { operators } = await admin.listOperators({});
  const found = operators.find((operator) => operator.name === name);
  if (!found) throw new Error(`Someone else has removed ${name} meanwhile.`);
  return found;
}

export function ManageOperator({ operator }: { operator: Operator }): ReactNode {
  const { name } = operator;
  const isMe = useCaller()?.name === name;
  const common = {
    needs: "administer",
    source: { value: operator, reload: () => readOperator(name), covers },
  } as const;

  const setRole = async ({ role }: Draft<"role">, { base }: Change<Operator>): Promise<void> => {
    await admin.putOperator({ name, role, ifVersion: base.version });
  };
  const warnOfDemotion = ({ role }: Draft<"role">): string | undefined =>
    isMe && role !== "admin" ? "This is your own role. Only another admin could make you an admin again." : undefined;
  const resetPassword = async (_: unknown, { base, clientId }: Change<Operator>): Promise<ReactNode> => {
    const { password } = await admin.putOperator({ name, newPassword: true, clientId, ifVersion: base.version });
    return <Secret what={`the new password of ${name}`} text={password} />;
  };
  const removeFactor = async (_: unknown, { base }: Change<Operator>): Promise<void> => {
    await admin.putOperator({ name, removeSecondFactor: true, ifVersion: base.version });
  };
  const remove = async (): Promise<void> => {
    await admin.deleteOperator({ name });
  };

  const signedOut = `${isMe ? "You" : "They"} are signed out at once.`;
  return (
    <>
      {operator.hasSecondFactor && (
        <Edit
          {...common}
          look="danger"
          label="Remove second factor"
          title={`Remove the second factor of ${name}?`}
          save={removeFactor}
        >
          <p>The password alone then signs them in. Make sure that it is really they who ask.</p>
        </Edit>
      )}
      <Edit
        {...common}
        label="Change role"
        submit="Save"
        title={`The role of ${name}`}
        fields={({ role }) => ({ role: roleField(role) })}
        warn={warnOfDemotion}
        save={setRole}
      />
      <Edit {...common} look="danger" label="New password" title={`Give ${name} a new password?`} save={resetPassword}>
        <p>The old one stops working. {signedOut}</p>
        {isMe && (
          <p>If the connection fails before the new one is shown, you will need another admin or the admin key.</p>
        )}
      </Edit>
      <Action needs="administer" look="danger" label="Remove" title={`Remove ${name}?`} run={remove}>
        <p>{signedOut}</p>
      </Action>
    </>
  );
}
