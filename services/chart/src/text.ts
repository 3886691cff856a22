/** An estimate, since the service has no fonts: East Asian characters are square. */
export function textWidth(text: string, fontSize = 12): number {
  let ems = 0;
  for (let index = 0; index < text.length; index++)
    ems += text.charCodeAt(index) < 0x1100 ? 0.58 : 1;
  return Math.ceil(ems * fontSize);
}

/** Of a long list, an even sample is enough to choose a layout. */
export function widestText(
  texts: readonly (string | number | null)[],
  print: (text: string | number) => string = String,
): number {
  const stride = Math.ceil(texts.length / 60);
  let widest = 0;
  for (let index = 0; index < texts.length; index += stride) {
    widest = Math.max(widest, textWidth(print(texts[index] ?? '')));
  }
  return widest;
}

/** ECharts has no escape for its templates and rich text, so such names must stay out of both. */
export function looksLikeMarkup(text: string): boolean {
  return /[{}]|\$[$&`']/.test(text);
}

export function withUnit(name: string, unit: string | undefined): string {
  return unit ? `${name} (${unit})` : name;
}
