// Turns an error into words for a person. The server's own messages are written for programmers.

import { Code, fieldsOf, GuildhallError, reasonOf } from "guildhall";

/** The labels of a form's fields, by the names that the API has for them. */
export type Labels = Record<string, string>;

/** This matches a quoted text, which stays as it is, or a name such as `blockedWords`. */
const QUOTE_OR_NAME = /"[^"]*"|\b[a-z]+(?:[A-Z][a-z]+)+\b/g;
/** Many messages begin with the path to a field, such as `steam.key`. */
const LEADING_PATH = /^(?:\w+\.)*(\w+)(?= )/;

export function describe(error: unknown, labels: Labels = {}): string {
  if (error instanceof GuildhallError) return capitalise(describeRefusal(error, labels));
  return error instanceof Error ? capitalise(error.message) : "It failed.";
}

export function capitalise(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

function describeRefusal(error: GuildhallError, labels: Labels): string {
  if (error.code === Code.Unavailable && !reasonOf(error)) {
    return "Cannot reach the server. Check your connection, and try again.";
  }
  const { field = "", limit, unit, min, max, seconds } = fieldsOf(error);
  const subject = nameInWords(field, labels);
  switch (reasonOf(error)) {
    case "required":
      return `${subject} cannot be empty.`;
    case "too_long":
      return `${subject} is too long. The limit is ${limit} ${unit}.`;
    case "out_of_range":
      return `${subject} is out of range. It goes from ${min} to ${max}.`;
    case "changed_meanwhile":
      return "Someone else has changed this meanwhile, so nothing was saved.";
    case "rate_limited":
      return error.rawMessage.replace(`in ${seconds} s`, waitInWords(Number(seconds)));
    case "try_again":
      return "The server cannot do this just now. Try again in a moment.";
    default:
      return withLabels(error.rawMessage, labels);
  }
}

/** Returns a text such as "in 5 minutes". */
function waitInWords(seconds: number): string {
  const words = new Intl.RelativeTimeFormat("en");
  return seconds < 60 ? words.format(seconds, "second") : words.format(Math.ceil(seconds / 60), "minute");
}

function withLabels(message: string, labels: Labels): string {
  const labelled = message.replace(LEADING_PATH, (path, name: string) =>
    Object.hasOwn(labels, name) ? nameInWords(name, labels) : path,
  );
  return labelled.replace(QUOTE_OR_NAME, (found) => (found.startsWith('"') ? found : nameInWords(found, labels)));
}

function nameInWords(path: string, labels: Labels): string {
  const name = path.split(/[. ]/).at(-1)!;
  if (Object.hasOwn(labels, name)) return `“${labels[name]}”`;
  return path.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`);
}
