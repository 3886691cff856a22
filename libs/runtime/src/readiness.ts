import { TallybusError } from '@tallybus/contracts/errors';

/** A round trip to each server that a service needs, by the server's name. */
export type Dependencies = Record<string, () => Promise<unknown>>;

const noResponderTimeoutMs = 2000;

/** Throws, naming every dependency that fails or stays silent. A `TallybusError` gives its cause. */
export async function requireDependencies(dependencies: Dependencies): Promise<void> {
  const names = Object.keys(dependencies);
  const outcomes = await Promise.all(Object.values(dependencies).map(probeDependency));
  const away = names.filter((_, index) => outcomes[index] === false);
  const causes = outcomes.filter((outcome) => typeof outcome === 'string');
  if (away.length > 0) {
    causes.unshift(`${away.join(' and ')} ${away.length === 1 ? 'is' : 'are'} unreachable.`);
  }
  if (causes.length > 0) throw new TallybusError('service_unavailable', causes.join(' '));
}

/** Whether the dependency answers, or the cause that it reports for not being ready. */
function probeDependency(ask: () => Promise<unknown>): Promise<boolean | string> {
  return new Promise((resolve) => {
    const silence = setTimeout(resolve, noResponderTimeoutMs, false);
    ask()
      .then(
        () => resolve(true),
        (error) => resolve(error instanceof TallybusError && error.message),
      )
      .finally(() => clearTimeout(silence));
  });
}
