let ending: Promise<void> | undefined;

/**
 * Resolves once the event loop has handled all input that is ready. Everyone who waits goes on at
 * the same moment, so what they send shares a system call, which costs more than most messages do.
 */
export function waitForImmediate(): Promise<void> {
  ending ??= new Promise((resolve) => {
    setImmediate(() => {
      ending = undefined;
      resolve();
    });
  });
  return ending;
}
