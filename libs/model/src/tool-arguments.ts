import { parseJson } from './parse-json.ts';

export function isJsonObject(text: string): boolean {
  return text.trimEnd().endsWith('}') && parseJson(text) !== undefined;
}

/** Servers reject a history with malformed arguments, which would rule out any repair. */
export function toValidArguments(text: string): string {
  return isJsonObject(text) ? text : '{}';
}
