import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { mkdir, mkdtemp, readdir, rename, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { parseEnv, promisify } from 'node:util';
import { TallybusError } from '@tallybus/contracts/errors';

const run = promisify(execFile);

export function canFetchPackages(): boolean {
  return existsSync('/usr/bin/apt-get') && existsSync('/etc/debian_version');
}

/** The folders that packages were unpacked into, each laid out like `/`. */
export function fetchedRoots(): string[] {
  if (!canFetchPackages()) return [];
  const cache = cacheFolder();
  const names = existsSync(cache) ? readdirSync(cache) : [];
  return names.filter((name) => !name.startsWith('.')).map((name) => join(cache, name));
}

export function libraryPath(root: string): string {
  return [join(root, 'usr/lib'), join(root, 'lib')]
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => [
      ...readdirSync(folder)
        .filter((name) => name.includes('-linux-'))
        .map((name) => join(folder, name)),
      folder,
    ])
    .join(delimiter);
}

/**
 * Unpacks packages, and the dependencies that this system lacks, into the user's cache. The folder
 * appears by one rename, so processes that fetch at once never see half of it.
 */
export async function fetchPackages(name: string, packages: string[]): Promise<void> {
  await mkdir(cacheFolder(), { recursive: true });
  await removeAbandoned();
  const staging = await mkdtemp(join(cacheFolder(), '.fetching-'));
  const [root, target] = [join(staging, 'root'), join(cacheFolder(), name)];
  try {
    for (const archive of await download(staging, packages)) {
      await run('dpkg-deb', ['--extract', archive, root]);
    }
    await rename(root, target);
  } catch (cause) {
    if (existsSync(target)) return;
    const reason = (cause as { stderr?: string }).stderr?.trim() || String(cause);
    const message = `Could not fetch ${name} with apt. Check the network, or install the programs yourself.\n${reason}`;
    throw new TallybusError('service_unavailable', message, { cause });
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
}

/** An interrupted fetch leaves its staging folder behind. */
async function removeAbandoned(): Promise<void> {
  const names = (await readdir(cacheFolder())).filter((name) => name.startsWith('.fetching-'));
  for (const path of names.map((name) => join(cacheFolder(), name))) {
    const changed = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (changed < Date.now() - 86_400_000) await rm(path, { recursive: true, force: true });
  }
}

async function download(staging: string, packages: string[]): Promise<string[]> {
  const [archives, configuration] = [join(staging, 'archives'), join(staging, 'apt.conf')];
  await mkdir(join(staging, 'lists/partial'), { recursive: true });
  await mkdir(join(archives, 'partial'), { recursive: true });
  await writeFile(configuration, privateAptConfiguration(staging));
  const apt = (...args: string[]): Promise<unknown> =>
    run('/usr/bin/apt-get', ['-c', configuration, '-qq', ...args]);

  // One broken source fails the update, though the others are enough. The next step tells.
  await apt('update').catch(() => {});
  await apt('install', '--download-only', '--reinstall', '--no-install-recommends', ...packages);
  const files = await readdir(archives);
  return files.filter((file) => file.endsWith('.deb')).map((file) => join(archives, file));
}

/** Keeps the system's sources, keys and proxy, but none of its state and none of its hooks. */
function privateAptConfiguration(folder: string): string {
  return `
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
#clear APT::Install::Pre-Invoke;
#clear AptCli::Hooks;
Dir::State::lists "${folder}/lists";
Dir::State::extended_states "${folder}/extended_states";
Dir::Cache "${folder}";
Dir::Cache::archives "${folder}/archives";
Dir::Log "${folder}";
Debug::NoLocking "true";
Acquire::Languages "none";
Acquire::Retries "1";
Acquire::http::Timeout "15";
`;
}

/** One for each release and architecture, since a home folder may outlive or span them. */
function cacheFolder(): string {
  const release = parseEnv(readFileSync('/etc/os-release', 'utf8')) as NodeJS.Dict<string>;
  const cache = process.env.XDG_CACHE_HOME || join(homedir(), '.cache');
  return join(cache, 'tallybus', `${release.ID}-${release.VERSION_CODENAME}-${process.arch}`);
}
