const decoder = document.createElement('textarea');

export function decodeEntities(text: string): string {
  return text.replace(/&#?\w{1,32};/g, (entity) => {
    decoder.innerHTML = entity;
    return decoder.value;
  });
}

export function isSafeLink(href: string): boolean {
  return /^(https?:\/\/|mailto:)/i.test(href);
}
