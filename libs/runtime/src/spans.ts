import { type Span, type SpanOptions, SpanStatusCode, trace } from '@opentelemetry/api';
import { RunSuspended } from '@tallybus/contracts/approvals';
import { toFailure } from '@tallybus/contracts/errors';

/** Runs `work` in a span. A failure is recorded by its code alone: its text may quote data. */
export function inSpan<Result>(
  name: string,
  options: SpanOptions,
  work: (span: Span) => Promise<Result>,
): Promise<Result> {
  return trace.getTracer('tallybus').startActiveSpan(name, options, async (span) => {
    try {
      return await work(span);
    } catch (error) {
      if (!(error instanceof RunSuspended)) markFailed(span, toFailure(error).code);
      throw error;
    } finally {
      span.end();
    }
  });
}

export function markFailed(span: Span, code: string): void {
  span.setStatus({ code: SpanStatusCode.ERROR }).setAttribute('error.type', code);
}
