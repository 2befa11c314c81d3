import type { ReactElement, ReactNode } from "react";
import { Check, Field } from "../../shared/forms";
import { type FieldSpec, type FieldSpecs, fromLines } from "./draft";

export function Inputs({ fields }: { fields: FieldSpecs }): ReactNode {
  return (
    <div className="inputs">
      {Object.entries(fields).map(([name, field]) => (
        <div key={name} className={field.isShort ? undefined : "whole-row"}>
          <Input name={name} field={field} />
        </div>
      ))}
    </div>
  );
}

function Input({ name, field }: { name: string; field: FieldSpec }): ReactNode {
  const { kind, label, hint, value, choices = [] } = field;
  if (kind === "check") return <Check name={name} label={label} checked={value !== ""} />;
  if (kind === "checks") {
    const ticked = fromLines(value);
    return (
      <fieldset>
        <legend>{label}</legend>
        {choices.map(([choice, text]) => (
          <Check key={choice} name={name} value={choice} label={text} checked={ticked.includes(choice)} />
        ))}
        {hint && <p className="muted whole-row">{hint}</p>}
      </fieldset>
    );
  }
  return (
    <Field label={label} hint={hint}>
      {controlOf(name, field)}
    </Field>
  );
}

function controlOf(name: string, field: FieldSpec): ReactElement<{ id?: string }> {
  const common = { name, defaultValue: field.value, required: field.required };
  switch (field.kind) {
    case "textarea":
    case "lines":
      return <textarea {...common} rows={3} spellCheck={false} />;
    case "number":
      // Only a field with a minimum is limited to whole numbers.
      return (
        <input {...common} type="number" min={field.min} max={field.max} step={field.min === undefined ? "any" : 1} />
      );
    case "time":
      return <input {...common} type="datetime-local" step={1} min="1970-01-01T00:00" max="9999-12-31T23:59" />;
    case "password":
      return <input {...common} type="password" autoComplete="new-password" />;
    case "select":
      return (
        <select {...common}>
          {field.choices?.map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </select>
      );
    default:
      return <input {...common} autoComplete="off" />;
  }
}
