import {
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join } from 'node:path';
import { build } from 'esbuild';

// Three levels below the root, like the sources: `packagePath` relies on it.
const outdir = join(import.meta.dirname, 'dist/node');
const services = join(import.meta.dirname, '../services');

const workers = readdirSync(services)
  .map((service) => join(services, service, 'src'))
  .filter((folder) => existsSync(folder))
  .flatMap((folder) => readdirSync(folder, { recursive: true }).map((file) => join(folder, file)))
  .filter((file) => file.endsWith('.worker.ts'))
  .map((file) => ({ in: file, out: basename(file, '.ts') }));

// A running stack loads chunks on demand, so those of a recent build must outlast the next one.
const dayAgo = Date.now() - 86_400_000;
for (const file of existsSync(outdir) ? readdirSync(outdir) : []) {
  if (statSync(join(outdir, file)).mtimeMs < dayAgo) rmSync(join(outdir, file));
}

// The PDF reader's character maps, for Chinese, Japanese and Korean fonts that are not embedded.
// No code of this package runs.
const characterMaps = join(import.meta.dirname, 'dist/cmaps');
if (!existsSync(characterMaps)) {
  const rag = createRequire(join(services, 'rag/package.json'));
  cpSync(join(rag.resolve('pdfjs-dist/package.json'), '../cmaps'), characterMaps, {
    recursive: true,
  });
}

// OpenTelemetry loads gRPC in two ways that a bundle breaks: by a `require` of its own, which
// esbuild does not follow, and by a dynamic import, which gets no named exports from CommonJS.
const bundleGrpc = {
  name: 'bundle-grpc',
  setup({ onLoad }) {
    const loading =
      /(?:\(\/\* @__PURE__ \*\/ __require\(\)\)|await import)(?=\("@grpc\/grpc-js"\))/g;
    onLoad({ filter: /otlp-grpc-exporter-base.+\.mjs$/ }, ({ path }) => ({
      contents: readFileSync(path, 'utf8').replace(loading, 'require'),
    }));
  },
};

const { metafile } = await build({
  absWorkingDir: join(import.meta.dirname, '..'),
  metafile: true,
  entryPoints: [{ in: join(import.meta.dirname, 'src/main.ts'), out: 'tallybus' }, ...workers],
  outdir,
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node26',
  // A native addon, which only the search index's process loads.
  external: ['@zvec/zvec'],
  plugins: [bundleGrpc],
  logLevel: 'warning',
  // Bundled CommonJS packages still call `require` for Node's own modules.
  banner: {
    js: "import { createRequire as bundleRequire } from 'node:module'; const require = bundleRequire(import.meta.url);",
  },
});

// From these, scripts/prepare-package.mjs tells the current chunks and the bundled packages.
const built = { inputs: Object.keys(metafile.inputs), outputs: Object.keys(metafile.outputs) };
writeFileSync(join(import.meta.dirname, 'dist/built.json'), JSON.stringify(built));
