import type { ErrorCode, ValidationIssue } from '@tallybus/contracts/errors';

/** A refusal by the gateway, or the loss of the connection to it. */
export class ClientError extends Error {
  override readonly name = 'ClientError';
  readonly code: ErrorCode;
  /** Set when the same request may succeed after that long. */
  readonly retryAfterSeconds: number | undefined;
  readonly issues: ValidationIssue[] | undefined;

  constructor(
    code: ErrorCode,
    message: string,
    retryAfterSeconds?: number,
    issues?: ValidationIssue[],
  ) {
    super(message);
    this.code = code;
    this.retryAfterSeconds = retryAfterSeconds;
    this.issues = issues;
  }
}

/** No answer came from the gateway, so the request may or may not have had its effect. */
export class ConnectionError extends ClientError {
  constructor(message: string) {
    super('service_unavailable', message);
  }
}
