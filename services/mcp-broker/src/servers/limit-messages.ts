import { ServerFault } from './server-fault.ts';

/** The SDK holds a command's messages to the same size. */
const maxMessageBytes = 10 * 1024 * 1024;
const blankLines = ['\n\n', '\r\n\r\n'];

/** Stops reading a body, or one event of a stream, that outgrows the limit. */
export function limitMessages(
  response: Response,
  onOverflow: (fault: ServerFault) => void,
): Response {
  if (!response.body) return response;
  const isStream =
    response.ok && /^text\/event-stream/i.test(response.headers.get('content-type') ?? '');
  let size = 0;
  const limiter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > maxMessageBytes) {
        const fault = new ServerFault('silent', 'The server sent a message larger than 10 MB.');
        onOverflow(fault);
        throw fault;
      }
      const bytes = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.length);
      if (isStream && blankLines.some((blank) => bytes.includes(blank))) size = 0;
      controller.enqueue(chunk);
    },
  });
  return new Response(response.body.pipeThrough(limiter), response);
}
