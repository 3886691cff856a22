import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Its character maps are copied, and `unpdf` holds its code. */
const alsoShipped = ['node_modules/pdfjs-dist'];

/** Writes the licence of each package that one of the bundled files belongs to. */
export function writeNotices(bundledFiles, target) {
  const folders = bundledFiles.flatMap(
    (file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [],
  );
  const notices = [...new Set([...folders, ...alsoShipped])].filter(existsSync).map(noticeOf);
  const page = [
    '# Third-party notices',
    'The command and its services bundle the packages below. Those of the web app follow them.',
    ...new Set(notices.sort()),
    readFileSync('services/web/dist/licenses.md', 'utf8'),
  ];
  writeFileSync(target, page.join('\n\n'));
}

function noticeOf(folder) {
  const manifest = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const { name, version, license = 'no licence declared', author } = manifest;
  const texts = [folder, join(folder, 'licenses')]
    .filter(existsSync)
    .flatMap((place) => readdirSync(place, { withFileTypes: true }))
    .filter((file) => file.isFile() && /^(licen[cs]e|notice|copying)/i.test(file.name))
    .map((file) => readFileSync(join(file.parentPath, file.name), 'utf8').trim());
  const credit = `By ${author?.name ?? author ?? 'its authors'}. It ships no licence file.`;
  return `## ${name} ${version} (${license.type ?? license})\n\n${texts.join('\n\n') || credit}`;
}
