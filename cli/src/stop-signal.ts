/** Resolves when the user or the system asks this process to stop. Asking again ends it at once. */
export function stopSignal(): Promise<void> {
  return new Promise((resolve) => {
    let firstAt: number | undefined;
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) {
      process.on(signal, () => {
        firstAt ??= Date.now();
        // Under npm one Ctrl-C arrives twice: from the terminal, and passed on by npm.
        if (Date.now() - firstAt > 1000) process.exit(130);
        resolve();
      });
    }
  });
}
