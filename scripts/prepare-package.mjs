// npm runs this before it packs, also for an install from git. It adds to the build what only the
// package needs.
import './set-up.mjs';
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, relative } from 'node:path';
import { writeNotices } from './third-party-notices.mjs';

process.chdir(join(import.meta.dirname, '..'));
const { inputs, outputs } = JSON.parse(readFileSync('cli/dist/built.json', 'utf8'));
const clientFolder = 'cli/dist/client';

leaveOutOldChunks();
writeNotices(inputs, 'cli/dist/THIRD-PARTY-NOTICES.md');
rmSync(clientFolder, { recursive: true, force: true });
await bundleClient();
declareClient();

/** The build keeps them for stacks that are still running. */
function leaveOutOldChunks() {
  const current = new Set(outputs.map((file) => basename(file)));
  const old = readdirSync('cli/dist/node').filter((file) => !current.has(file));
  writeFileSync('cli/dist/node/.npmignore', old.join('\n'));
}

async function bundleClient() {
  // It exists only once the set-up has run.
  const { build } = await import('esbuild');
  await build({
    entryPoints: ['libs/client/src/published.ts'],
    outfile: join(clientFolder, 'client.js'),
    bundle: true,
    format: 'esm',
    platform: 'neutral',
    target: 'es2022',
    logLevel: 'warning',
  });
}

/** The declarations name workspaces and `.ts` files, and the package has neither. */
function declareClient() {
  const folder = join(clientFolder, 'types');
  const compiler = ['node_modules/typescript/bin/tsc', '-p', 'libs/client/declarations.json'];
  execFileSync(process.execPath, compiler, { stdio: ['ignore', 2, 2] });
  for (const name of readdirSync(folder, { recursive: true })) {
    if (!name.endsWith('.d.ts')) continue;
    const root = relative(dirname(name), '.');
    const declarations = readFileSync(join(folder, name), 'utf8')
      .replace(/(["'])@tallybus\/(\w+)\/([\w/-]+)\1/g, `'${root}/$2/src/$3.js'`)
      .replace(/(["'])(\.[\w./-]+)\.ts\1/g, "'$2.js'");
    writeFileSync(join(folder, name), declarations);
  }
}
