import { readFileSync } from 'node:fs';

export function readJsonLines<Line>(path = ''): Line[] {
  const lines = readFileSync(path, 'utf8').split('\n').filter(Boolean);
  return lines.map((line) => JSON.parse(line));
}
