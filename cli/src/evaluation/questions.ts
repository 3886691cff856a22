import { readFile } from 'node:fs/promises';
import { TallybusError } from '@tallybus/contracts/errors';
import { describeIssues } from '@tallybus/contracts/validate';
import { decodeText } from '@tallybus/runtime/decode-text';
import { z } from 'zod';

const filled = z.string().trim().min(1);

const questionSchema = z.object({
  id: z.union([filled, z.number()]).transform(String).nullish(),
  db: z.string().trim().nullish(),
  question: filled,
  sql: filled,
  /** Other right answers. */
  alt_sql: z.array(filled).nullish(),
  /** What the asker knows, and the schema does not say. */
  evidence: z.string().trim().nullish(),
  runs_mariadb: z.boolean().nullish(),
  runs_mysql: z.boolean().nullish(),
});
export type GoldQuestion = z.infer<typeof questionSchema> & { id: string };

export async function readQuestions(file: string): Promise<GoldQuestion[]> {
  const text = decodeText(await readFile(file));
  if (text === undefined) throw badFile('It is not text.');
  return parseQuestions(text);
}

/** One JSON object a line, or a JSON array of them. */
export function parseQuestions(text: string): GoldQuestion[] {
  const questions = getEntries(text).map(([place, entry]) => {
    const parsed = questionSchema.safeParse(entry);
    if (!parsed.success) throw badFile(`${place}: ${describeIssues(parsed.error)}.`);
    return { ...parsed.data, id: parsed.data.id ?? place };
  });
  if (questions.length === 0) throw badFile('It is empty.');
  return questions;
}

function getEntries(text: string): [place: string, entry: unknown][] {
  if (text.trimStart().startsWith('[')) {
    const list = parseJson(text, 'The array') as unknown[];
    return list.map((entry, at) => [`Item ${at + 1}`, entry]);
  }
  return text
    .split(/\r\n?|\n/)
    .map((line, at) => ({ line: line.trim(), place: `Line ${at + 1}` }))
    .filter(({ line }) => line !== '')
    .map(({ line, place }) => [place, parseJson(line, place)]);
}

function parseJson(text: string, place: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw badFile(`${place} is not JSON: ${(error as Error).message}.`);
  }
}

function badFile(problem: string): TallybusError {
  const expected = 'Each line must be one object, such as {"question": "…", "sql": "SELECT …"}.';
  return new TallybusError('invalid_request', `Cannot read the questions. ${problem} ${expected}`);
}
