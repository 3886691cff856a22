// Installs and builds, if anything changed. It runs before any dependency exists, so it uses only
// Node's own modules, and it writes only to stderr, which leaves stdout to the command.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const root = join(dirname(fileURLToPath(import.meta.url)), '..');
const workspaces = JSON.parse(read('package.json')).workspaces.flatMap((pattern) =>
  pattern.endsWith('/*') ? list(dirname(pattern)).map(({ path }) => path) : [pattern],
);

const steps = [
  { stamp: 'node_modules/.tallybus-installed', fingerprint: fingerprintManifests, run: install },
  { stamp: '.turbo/tallybus-built', fingerprint: fingerprintSources, run: build },
];

requireUnix();
requireNode();
if (steps.some(isStale)) {
  await takeTurn();
  for (const step of steps) {
    if (!isStale(step)) continue;
    // Taken first, so that a file saved during the step counts as a change next time.
    const fingerprint = step.fingerprint();
    fs.rmSync(join(root, step.stamp), { force: true });
    step.run();
    fs.writeFileSync(join(root, step.stamp), fingerprint);
  }
  endTurn();
}

function isStale({ stamp, fingerprint, run }) {
  if (run === build && !fs.existsSync(join(root, 'cli/dist/node/tallybus.js'))) return true;
  return read(stamp) !== fingerprint();
}

function install() {
  console.error('Installing dependencies…');
  // `ci` starts from nothing; `install --no-save` brings a complete tree in line with the lock.
  const command = read('node_modules/.package-lock.json') ? ['install', '--no-save'] : ['ci'];
  // No dependency needs its install script, so none gets to run one.
  const safety = ['--ignore-scripts', '--no-audit', '--no-fund', '--no-update-notifier'];
  run('npm', [...command, ...safety, '--include=dev', '--loglevel=error']);
}

function build() {
  console.error('Building…');
  const turbo = join(root, 'node_modules/turbo/bin/turbo');
  const options = ['--cache=local:rw', '--cache-dir=.turbo/cache', '--no-update-notifier'];
  run(process.execPath, [turbo, 'run', 'build', ...options]);
}

/** Shows the program's output only if it fails. */
function run(program, args) {
  const env = { ...process.env, TURBO_TELEMETRY_DISABLED: '1' };
  const { status, stdout, stderr, error } = spawnSync(program, args, {
    cwd: root,
    env,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'pipe'],
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  if (status === 0) return;
  console.error(error?.message ?? stdout + stderr);
  endTurn();
  fail(`Set-up failed at: ${program} ${args.join(' ')}`);
}

function fingerprintManifests() {
  const manifests = ['.', ...workspaces].map((folder) => join(folder, 'package.json'));
  return digest([process.platform, process.arch, ...['package-lock.json', ...manifests].map(read)]);
}

function fingerprintSources() {
  const files = ['package.json', 'package-lock.json', 'tsconfig.json', 'turbo.json'];
  return digest(
    [...files, ...workspaces.flatMap(filesUnder)].map((file) => {
      const stats = fs.lstatSync(join(root, file));
      return [file, stats.size, stats.ctimeMs];
    }),
  );
}

function filesUnder(folder) {
  return list(folder).flatMap(({ path, isFolder }) => (isFolder ? filesUnder(path) : [path]));
}

function list(folder) {
  return fs
    .readdirSync(join(root, folder), { withFileTypes: true })
    .filter(({ name }) => !/^(\.|node_modules$|dist$)/.test(name))
    .map((entry) => ({ path: join(folder, entry.name), isFolder: entry.isDirectory() }));
}

/** Two commands started together must not install into the same folder at once. */
async function takeTurn() {
  fs.mkdirSync(join(root, '.turbo'), { recursive: true });
  for (let waited = 0; ; waited++) {
    try {
      return fs.writeFileSync(turnFile(), String(process.pid), { flag: 'wx' });
    } catch (error) {
      if (error.code !== 'EEXIST') throw error;
    }
    const holder = Number(read('.turbo/setting-up'));
    if (holder ? !isAnotherProcess(holder) : waited > 10) endTurn();
    else if (waited === 1) console.error(`Waiting for the set-up that holds ${turnFile()}…`);
    await sleep(100);
  }
}

function endTurn() {
  fs.rmSync(turnFile(), { force: true });
}

function turnFile() {
  return join(root, '.turbo/setting-up');
}

function isAnotherProcess(pid) {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch {
    return false;
  }
}

function requireUnix() {
  if (process.platform === 'win32') {
    fail(
      'Tallybus does not run directly on Windows. Run this command in WSL, or use Docker Compose: see docs/deployment.md.',
    );
  }
}

function requireNode() {
  if (Number.parseInt(process.versions.node, 10) < 26) {
    fail(`Tallybus needs Node 26 or later, and this is ${process.version}.`);
  }
}

function read(file) {
  return fs.existsSync(join(root, file)) ? fs.readFileSync(join(root, file), 'utf8') : undefined;
}

function digest(values) {
  return createHash('sha256').update(JSON.stringify(values)).digest('hex');
}

function fail(message) {
  console.error(message);
  process.exit(1);
}
