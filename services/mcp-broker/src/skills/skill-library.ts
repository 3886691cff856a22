import { readdir, readFile, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Skill } from '@tallybus/contracts/skills';
import type { Logger } from '@tallybus/runtime/logger';
import { packagePath } from '@tallybus/runtime/package-path';
import { type Environment, listSetting, readSettings } from '@tallybus/runtime/settings';
import { z } from 'zod';

const settings = z.object({ TALLYBUS_SKILLS_DIR: listSetting() });
const maxFileBytes = 256 * 1024;
const rereadAfterMs = 5000;

/** The skills on disk. Only SKILL.md is ever opened, and only as text. */
export class SkillLibrary {
  readonly #roots: string[];
  readonly #logger: Logger;
  readonly #reported = new Set<string>();
  #reading: { skills: Promise<Skill[]>; at: number } | undefined;

  constructor(env: Environment, logger: Logger) {
    this.#roots = [packagePath('skills'), ...readSettings(settings, env).TALLYBUS_SKILLS_DIR];
    this.#logger = logger;
  }

  /** A run names its skills and can do with a recent reading. A full listing is always fresh. */
  async list(names?: string[]): Promise<Skill[]> {
    if (!names || !this.#reading || Date.now() - this.#reading.at > rereadAfterMs) {
      this.#reading = { skills: this.#readAll(), at: Date.now() };
    }
    const skills = await this.#reading.skills;
    return skills.filter(({ name }) => names?.includes(name) ?? true);
  }

  async #readAll(): Promise<Skill[]> {
    const byName = new Map<string, Skill>();
    for (const root of this.#roots) {
      const files = await findSkillFiles(root).catch((error) => this.#skip(root, error));
      for (const file of files ?? []) {
        const skill = await readSkill(file).catch((error) => this.#skip(file, error));
        if (skill) byName.set(skill.name, skill);
      }
    }
    return [...byName.values()].sort((a, b) => a.name.localeCompare(b.name));
  }

  #skip(path: string, error: Error): undefined {
    const report = `${path} ${error.message}`;
    if (this.#reported.has(report)) return;
    this.#reported.add(report);
    this.#logger.warn({ path, reason: error.message }, 'skill was skipped');
  }
}

async function findSkillFiles(root: string): Promise<string[]> {
  const folders = (await readdir(root)).filter((name) => !name.startsWith('.')).sort();
  const found = folders.map(async (folder) => {
    // Plain files lie among the folders, and a folder may be a link.
    if (!(await stat(join(root, folder)).catch(() => undefined))?.isDirectory()) return [];
    const names = await readdir(join(root, folder));
    return names
      .filter((name) => /^skill\.md$/i.test(name))
      .map((name) => join(root, folder, name));
  });
  return (await Promise.all(found)).flat();
}

async function readSkill(file: string): Promise<Skill> {
  if ((await stat(file)).size > maxFileBytes) throw new Error('It is larger than 256 KB.');
  const { parseSkillFile } = await import('./skill-file.ts');
  return parseSkillFile(await readFile(file), basename(dirname(file)));
}
