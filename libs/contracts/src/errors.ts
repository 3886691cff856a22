import { z } from 'zod';
import { isConnectionFault } from './connection-fault.ts';
import { diskFullMessage, isDiskFullError } from './storage-fault.ts';

/** Every error code, with the HTTP status that it has at the gateway. */
export const errorStatus = {
  invalid_request: 400,
  mode_conflict: 400,
  model_required: 400,
  address_refused: 400,
  not_logged_in: 401,
  wrong_password: 401,
  forbidden: 403,
  agent_disabled: 403,
  workflow_disabled: 403,
  table_not_allowed: 403,
  access_narrowed: 403,
  approval_required: 403,
  approval_declined: 403,
  not_found: 404,
  session_not_found: 404,
  agent_not_found: 404,
  workflow_not_found: 404,
  model_not_found: 404,
  run_not_found: 404,
  result_not_found: 404,
  conflict: 409,
  session_busy: 409,
  log_expired: 410,
  too_large: 413,
  no_data_source: 422,
  no_allowed_tables: 422,
  sql_refused: 422,
  sql_failed: 422,
  chart_invalid: 422,
  report_invalid: 422,
  repairs_exhausted: 422,
  budget_exceeded: 422,
  rate_limited: 429,
  cancelled: 499,
  internal: 500,
  run_abandoned: 500,
  model_failed: 502,
  model_lacks_tools: 502,
  retrieval_failed: 502,
  source_unavailable: 502,
  tool_failed: 502,
  outcome_unknown: 502,
  service_unavailable: 503,
  queue_full: 503,
  sql_timeout: 504,
  deadline_exceeded: 504,
} as const;

export type ErrorCode = keyof typeof errorStatus;

/** One invalid field. `values` holds the parameters of the rule that `code` names. */
const validationIssueSchema = z.object({
  path: z.array(z.union([z.string(), z.number()])),
  code: z.string(),
  values: z.record(z.string(), z.unknown()),
  message: z.string(),
});

export type ValidationIssue = z.infer<typeof validationIssueSchema>;

export const failureSchema = z.object({
  code: z.enum(Object.keys(errorStatus) as [ErrorCode, ...ErrorCode[]]),
  message: z.string(),
  retryAfterSeconds: z.number().optional(),
  issues: z.array(validationIssueSchema).optional(),
});

/** An error as it crosses NATS or reaches a client. */
export type Failure = z.infer<typeof failureSchema>;

/** An error whose message is written for the user, and says what to do. */
export class TallybusError extends Error {
  override readonly name = 'TallybusError';
  readonly code: ErrorCode;
  readonly retryAfterSeconds: number | undefined;
  readonly issues: ValidationIssue[] | undefined;

  constructor(
    code: ErrorCode,
    message: string,
    options: { cause?: unknown; retryAfterSeconds?: number; issues?: ValidationIssue[] } = {},
  ) {
    super(message, { cause: options.cause });
    this.code = code;
    this.retryAfterSeconds = options.retryAfterSeconds;
    this.issues = options.issues;
  }

  static from({ code, message, retryAfterSeconds, issues }: Failure): TallybusError {
    return new TallybusError(code, message, { retryAfterSeconds, issues });
  }
}

/** Any other error may quote data or secrets, so its text stays out of the failure. */
export function toFailure(error: unknown): Failure {
  if (error instanceof TallybusError) {
    const { code, message, retryAfterSeconds, issues } = error;
    return { code, message, retryAfterSeconds, issues };
  }
  if (isDiskFullError(error)) return { code: 'service_unavailable', message: diskFullMessage };
  if (isConnectionFault(error)) {
    const message = 'Tallybus cannot reach its database. Try again shortly.';
    return { code: 'service_unavailable', message, retryAfterSeconds: 2 };
  }
  return { code: 'internal', message: 'Tallybus hit an internal error. Its log has the details.' };
}

/** An error for one field, with the message `path: message`. */
export function createFieldError(
  path: string | ValidationIssue['path'],
  code: string,
  message: string,
  values: ValidationIssue['values'] = {},
  errorCode: ErrorCode = 'invalid_request',
): TallybusError {
  const issue = { path: [path].flat(), code, values, message };
  return new TallybusError(errorCode, formatIssue(issue), { issues: [issue] });
}

export function formatIssue({ path, message }: { path: PropertyKey[]; message: string }): string {
  return path.length > 0 ? `${path.join('.')}: ${message}` : message;
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is TallybusError {
  return error instanceof TallybusError && codes.includes(error.code);
}
