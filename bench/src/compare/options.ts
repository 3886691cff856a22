import { parseArgs } from 'node:util';
import { validate } from '@tallybus/contracts/validate';
import { z } from 'zod';
import { type PeerName, peers } from './contenders/peers.ts';

const sections = z.enum([
  'latency',
  'cpu',
  'paced',
  'reader',
  'interfaces',
  'split',
  'sockets',
  'waiting',
  'workers',
  'start',
]);
export type Section = z.infer<typeof sections>;

export interface Options {
  sections: Section[];
  peers: PeerName[];
  calls: number;
  profile?: string;
}

export function readOptions(): Options {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      peers: { type: 'boolean' },
      peer: { type: 'string', multiple: true },
      calls: { type: 'string', default: '1500' },
      profile: { type: 'string' },
    },
  });
  const peerNames = Object.keys(peers) as PeerName[];
  const schema = z.object({
    sections: z.array(sections),
    peer: z.array(z.enum(peerNames)).default(values.peers ? peerNames : []),
    calls: z.coerce.number().int().positive(),
    profile: z.string().optional(),
  });
  const { peer, ...given } = validate(schema, { ...values, sections: positionals });
  const usual: Section[] = values.peers ? sections.options : ['latency', 'cpu'];
  return { ...given, peers: peer, sections: positionals.length > 0 ? given.sections : usual };
}
