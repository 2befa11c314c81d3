// A form is described as data. One description serves to show the values, to edit them, and to merge two people's edits.

import type { Values } from "../../shared/forms";

export interface FieldSpec {
  label: string;
  /** Every value is a text. A list has one entry on each line, and a ticked "check" has any text. */
  value: string;
  /** The default is one line of text. "lines" and "checks" are lists. */
  kind?: "textarea" | "lines" | "number" | "time" | "password" | "select" | "check" | "checks";
  /** The choices of "select" and "checks", as pairs of a value and its label. */
  choices?: Choice[];
  hint?: string;
  required?: boolean;
  min?: number;
  max?: number;
  /** A short field shares its row with the next one. */
  isShort?: boolean;
}

export type Choice = [value: string, label: string];

/** Name each field as the API does. The server's errors then show its label. */
export type FieldSpecs<Name extends string = string> = Record<Name, FieldSpec>;

export type Draft<Name extends string = string> = Record<Name, string>;

export function choicesOf(values: readonly string[]): Choice[] {
  return values.map((value) => [value, value]);
}

export function toLines(items: readonly string[]): string {
  return items.join("\n");
}

export function fromLines(text: string): string[] {
  const lines = text.split("\n").map((line) => line.trim());
  return lines.filter(Boolean);
}

/** A merge keeps both lines if two people have changed the same entry. The person must then choose one. */
export function refuseRepeats(names: string[]): void {
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  if (repeated) throw new Error(`There are two lines for “${repeated}”. Keep one of them.`);
}

export function toCheck(isTicked: boolean | undefined): string {
  return isTicked ? "on" : "";
}

export function isList({ kind }: FieldSpec): boolean {
  return kind === "lines" || kind === "checks";
}

export function namesOf<Name extends string>(fields: FieldSpecs<Name>): Name[] {
  return Object.keys(fields) as Name[];
}

function mapFields<Name extends string, Result>(
  fields: FieldSpecs<Name>,
  convert: (field: FieldSpec, name: Name) => Result,
): Record<Name, Result> {
  const entries = namesOf(fields).map((name) => [name, convert(fields[name], name)]);
  return Object.fromEntries(entries) as Record<Name, Result>;
}

/** A field that was left alone keeps its exact value, however the browser has spelled it. */
export function draftOf<Name extends string>(fields: FieldSpecs<Name>, values: Values): Draft<Name> {
  return mapFields(fields, (field, name) => {
    const typed = isList(field) ? toLines(fromLines(toLines(values.all(name)))) : values.text(name);
    return isSame(field, typed) ? field.value : typed;
  });
}

function isSame(field: FieldSpec, typed: string): boolean {
  if (field.kind !== "checks") return typed === field.value.trim();
  return toLines(fromLines(typed).sort()) === toLines(fromLines(field.value).sort());
}

export function changedIn<Name extends string>(fields: FieldSpecs<Name>, draft: Draft<Name>): Name[] {
  return namesOf(fields).filter((name) => draft[name] !== fields[name].value);
}

/** Returns the entries of one list that the other lacks. */
export function missingFrom(other: string, list: string): string[] {
  const known = new Set(fromLines(other));
  return fromLines(list).filter((entry) => !known.has(entry));
}

/** Returns a colleague's fields with our edits on top. A list keeps what either has added or removed. */
export function merge<Name extends string>(
  base: FieldSpecs<Name>,
  ours: Draft<Name>,
  theirs: FieldSpecs<Name>,
): FieldSpecs<Name> {
  return mapFields(theirs, (field, name) => {
    const original = base[name].value;
    if (ours[name] === original) return field;
    if (!isList(field)) return { ...field, value: ours[name] };
    const removedByThem = toLines(missingFrom(field.value, original));
    const kept = missingFrom(removedByThem, ours[name]);
    const addedByThem = missingFrom(original, field.value);
    return { ...field, value: toLines([...new Set([...kept, ...addedByThem])]) };
  });
}
