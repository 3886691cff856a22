import mammoth from 'mammoth';
import type { Block } from './block.ts';
import { removeHiddenText } from './docx-hidden-text.ts';
import { readHtml } from './html.ts';

export async function readDocx(file: Buffer): Promise<Block[]> {
  const { value } = await mammoth.convertToHtml(
    { buffer: await removeHiddenText(file) },
    {
      styleMap: ["p[style-name='Title'] => h1:fresh"],
      // Pictures would otherwise be unpacked into the page.
      convertImage: mammoth.images.imgElement(async () => ({ src: '' })),
    },
  );
  return readHtml(value);
}
