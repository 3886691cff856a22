// A variable, because Vite takes `new URL(path, import.meta.url)` for a reference to an asset.
const moduleUrl = import.meta.url;

/** The gateway's URL, with any path prefix of a proxy. Every script is one directory below it. */
export const gatewayUrl = new URL('..', moduleUrl).href.slice(0, -1);
