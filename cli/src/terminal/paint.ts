import { styleText } from 'node:util';

export type Paint = (style: 'bold' | 'dim' | 'red' | 'yellow' | 'cyan', text: string) => string;

/** Colours only on a terminal that wants them, so it honours NO_COLOR. */
export function painterFor(stream: { isTTY?: boolean; hasColors?(): boolean }): Paint {
  if (!stream.isTTY || !stream.hasColors?.()) return (_, text) => text;
  return (style, text) => styleText(style, text, { validateStream: false });
}
