import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { brotliCompress, constants, gzip } from 'node:zlib';
import { defineConfig } from 'vite';

// Brotli's highest quality would add seconds to a first `npm start`, and save a twentieth.
const brotliOptions = { params: { [constants.BROTLI_PARAM_QUALITY]: 6 } };

const checks = { moduleLevelDirective: false, pluginTimings: false };

/** The gateway sends these copies, and so compresses nothing itself. */
const precompress = {
  name: 'precompress',
  async writeBundle({ dir }, bundle) {
    const compress = async (file) => {
      const bytes = await readFile(file);
      await writeFile(`${file}.gz`, await promisify(gzip)(bytes, { level: 9 }));
      await writeFile(`${file}.br`, await promisify(brotliCompress)(bytes, brotliOptions));
    };
    await Promise.all(Object.keys(bundle).map((name) => compress(join(dir, name))));
  },
};

/** A separate build, because chunks shared with the web app would enlarge the first load of both. */
const embedBuild = {
  outDir: 'dist/embed',
  license: false,
  modulePreload: false,
  rolldownOptions: {
    checks,
    input: 'src/embed/chat.ts',
    output: { entryFileNames: 'chat.js', chunkFileNames: '[name]-[hash].js' },
  },
};

export default defineConfig(({ mode }) => ({
  // Relative URLs work under any path prefix.
  base: './',
  plugins: [precompress],
  logLevel: 'warn',
  build: {
    license: { fileName: 'licenses.md' },
    reportCompressedSize: false,
    chunkSizeWarningLimit: 1000,
    modulePreload: { polyfill: false },
    rolldownOptions: { checks },
    ...(mode === 'embed' && embedBuild),
  },
}));
