import type { Skill } from '@tallybus/contracts/skills';
import { describeIssues } from '@tallybus/contracts/validate';
import { decodeText, unicodeEncodings } from '@tallybus/runtime/decode-text';
import { parse } from 'yaml';
import { z } from 'zod';

const maxInstructionsLength = 40_000;
const frontMatter = /^---[ \t]*\n(?<fields>.*?)\n(?:---|\.\.\.)[ \t]*(?:\n|$)/s;

const fieldsSchema = z.object({
  name: z.string().trim().min(1).max(100).optional(),
  description: z.string().trim().min(1).max(2000),
  keywords: z
    .union([z.array(z.string()), z.string().transform((list) => list.split(/[,，、]/))])
    .default([]),
});

/** Reads a SKILL.md, or throws an error that says what is wrong with it. */
export function parseSkillFile(bytes: Uint8Array, folderName: string): Skill {
  const decoded = decodeText(bytes, unicodeEncodings);
  if (decoded === undefined || decoded.includes('\uFFFD'))
    throw new Error('It is not UTF-8. Save it again in that encoding.');
  const text = decoded.replace(/\r\n?/g, '\n').trimStart();
  const match = frontMatter.exec(text);
  if (!match) throw new Error('It must begin with front matter between two lines of ---.');

  const fields = fieldsSchema.safeParse(readFields(match.groups?.fields ?? ''));
  if (!fields.success)
    throw new Error(`Its front matter is wrong. ${describeIssues(fields.error)}`);
  const instructions = text.slice(match[0].length).trim();
  if (instructions === '') throw new Error('It has no instructions after the front matter.');
  if (instructions.length > maxInstructionsLength) {
    throw new Error(`Its instructions are longer than ${maxInstructionsLength} characters.`);
  }

  const { name = folderName, description, keywords } = fields.data;
  return {
    name,
    description,
    keywords: keywords.map((keyword) => keyword.trim()).filter((keyword) => keyword !== ''),
    instructions,
  };
}

function readFields(yaml: string): object {
  // People write `description: Use when: …`, which YAML refuses unless it is a block of text.
  const repaired = yaml.replace(
    /^(description):[ \t]+(?=[^\s"'|>])(?=.*(?:: | #))/im,
    '$1: >-\n  ',
  );
  // The failsafe schema keeps `name: 2024` a string.
  const fields: unknown = parse(repaired, { schema: 'failsafe', logLevel: 'error' });
  return Object.fromEntries(
    Object.entries(fields ?? {}).map(([key, value]) => [key.toLowerCase(), value]),
  );
}
