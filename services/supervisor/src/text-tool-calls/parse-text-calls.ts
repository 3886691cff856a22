import type { ToolCall } from '@tallybus/model/messages';
import { parseJson } from '@tallybus/model/parse-json';
import { isObject, stripCodeFence } from '../tools/coerce-arguments.ts';

type TextCall = Omit<ToolCall, 'id'>;

const tagPattern =
  /<\|?(?:tool_calls?|function_calls?|tools|python_tag)\|?>|<function=|\[TOOL_CALLS\]|<｜tool▁call/;
const objectPattern =
  /(?:\[\s{0,20})?\{\s{0,20}["'](?:name|tool|tool_calls|type|id|function|arguments|parameters|sql|task|chart)["']/;

/** Matches where a tool call may start in a reply's text, with any code fence before it. */
export const callStartPattern: RegExp = new RegExp(
  `(?:\`{3}\\w{0,12}\\s{0,20})?(?:${tagPattern.source}|${objectPattern.source})`,
);

const separatorPattern =
  /<\/?\|?(?:tool_calls?|function_calls?|tools|python_tag|eom_id)\|?>|\[TOOL_CALLS\]|<\/function>|(?<=\})\r?\n(?=\{)/;

/**
 * Classifies `text`, which starts at a match of `callStartPattern`. It is `malformed` if it is
 * meant as a call but is not only calls: text around a call can make it a quotation.
 */
export function parseTextCalls(
  text: string,
  toolNames: string[],
): TextCall[] | 'malformed' | 'prose' {
  const calls = stripCodeFence(text)
    .split(separatorPattern)
    .map((segment) => stripCodeFence(segment).trim())
    .filter(Boolean)
    .flatMap((segment) => parseSegment(segment, toolNames));
  if (calls.length > 0 && calls.every((call) => call !== undefined)) return calls;
  const isMeantAsCall =
    toolNames.some((name) => text.includes(name)) ||
    /^[^{]{0,40}\{\s*["']sql["']|["']arguments["']\s*:/.test(text) ||
    new RegExp(`^(?:${tagPattern.source})\\s*(?:[{[<]|$)`).test(text);
  return isMeantAsCall ? 'malformed' : 'prose';
}

function parseSegment(segment: string, toolNames: string[]): (TextCall | undefined)[] {
  // Llama and Qwen Coder write `<function=NAME>`, and Mistral writes `NAME[ARGS]`.
  const [prefix, name] = /^(?:<function=)?([\w.-]+)(?:>|\[ARGS\])/.exec(segment) ?? [];
  if (prefix && name) {
    const body = segment.slice(prefix.length).trim();
    const args = body.startsWith('<parameter=') ? parseParameterTags(body) : parseJson(body);
    return [isObject(args) ? { name, arguments: JSON.stringify(args) } : undefined];
  }
  const value = parseJson(segment);
  const values = [isObject(value) ? (value.tool_calls ?? value) : value].flat();
  return values.map((item) => toTextCall(item, toolNames));
}

function parseParameterTags(body: string): Record<string, string> | undefined {
  const tags = body.split('</parameter>');
  if (tags.pop() !== '') return undefined;
  const matches = tags.map((tag) => /^\s*<parameter=(\w+)>(.*)$/s.exec(tag));
  if (!matches.every((match) => match !== null)) return undefined;
  return Object.fromEntries(matches.map(([, key, value = '']) => [key, value.trim()]));
}

function toTextCall(value: unknown, toolNames: string[]): TextCall | undefined {
  if (!isObject(value)) return undefined;
  const call = isObject(value.function) ? value.function : value;
  const name = call.name ?? call.tool ?? call.function;
  const args = call.arguments ?? call.parameters ?? call.args ?? call.input;
  if (typeof name !== 'string' || args === undefined) return undefined;
  if (!toolNames.includes(name) && call.arguments === undefined) return undefined;
  return { name, arguments: typeof args === 'string' ? args : JSON.stringify(args) };
}
