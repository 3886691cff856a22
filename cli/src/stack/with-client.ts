import { TallybusClient } from '@tallybus/client/client';
import { TallybusError } from '@tallybus/contracts/errors';
import { DataDirectory, type StackConnectionInfo } from './data-directory.ts';
import { withStack } from './with-stack.ts';

/** A gateway to call. Only the data folder's own stack has a `card`. */
export interface Target {
  client: TallybusClient;
  folder: DataDirectory;
  card?: StackConnectionInfo;
}

/** Calls the gateway at `url` with `TALLYBUS_API_KEY`, or else the data folder's as its operator. */
export async function withClient<Result>(
  command: string,
  url: string | undefined,
  work: (client: TallybusClient, target: Target) => Promise<Result>,
): Promise<Result> {
  const lend = (target: Target): Promise<Result> =>
    work(target.client, target).finally(() => target.client.close());
  if (url === undefined) {
    const loading = import('./operator-client.ts');
    return withStack(command, async (stack) =>
      lend({ ...stack, client: await (await loading).operatorClient(stack.card) }),
    );
  }
  const token = process.env.TALLYBUS_API_KEY?.trim();
  if (!token || !/^https?:\/\/./.test(url) || !URL.canParse(url)) {
    const message = '--url takes an http(s) address, and needs an API key in TALLYBUS_API_KEY.';
    throw new TallybusError('invalid_request', message);
  }
  const client = new TallybusClient({ url, token });
  return lend({ client, folder: new DataDirectory(process.env) });
}
