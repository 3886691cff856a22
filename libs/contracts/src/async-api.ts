import { z } from 'zod';
import { runEventSchema } from './events.ts';
import { clientFrameSchema, replyFrameSchema } from './socket-frames.ts';

type FrameSchema = z.ZodType & { shape: { type: z.ZodLiteral<string> } };

function getMessages(
  frames: readonly FrameSchema[],
  io: 'input' | 'output',
): Record<string, object> {
  return Object.fromEntries(
    frames.map((frame) => {
      const name = frame.shape.type.value;
      const { $schema: _, ...payload } = z.toJSONSchema(frame, {
        io,
        target: 'draft-7',
        // Frames may gain fields, which must not fail a client that validates them.
        override: ({ jsonSchema }) => {
          if (jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
        },
      });
      return [name, { name, payload }];
    }),
  );
}

function operation(action: 'send' | 'receive', messages: object): object {
  const channel = '#/channels/socket';
  const references = Object.keys(messages).map((name) => ({ $ref: `${channel}/messages/${name}` }));
  return { action, channel: { $ref: channel }, messages: references };
}

/** The socket's protocol, from the gateway's side. */
export function describeSocket(): object {
  const requests = getMessages(clientFrameSchema.options, 'input');
  const replies = getMessages(replyFrameSchema.options, 'output');
  const events = getMessages(runEventSchema.options, 'output');
  return {
    asyncapi: '3.0.0',
    info: {
      title: 'Tallybus',
      version: '1',
      description: 'Ask questions and follow their runs. events.md explains the frames.',
    },
    defaultContentType: 'application/json',
    servers: { local: { host: '127.0.0.1:6039', protocol: 'ws' } },
    channels: { socket: { address: '/ws', messages: { ...requests, ...replies, ...events } } },
    operations: {
      receiveRequest: operation('receive', requests),
      sendReply: operation('send', replies),
      sendEvent: operation('send', events),
    },
  };
}
