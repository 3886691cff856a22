import type { ErrorCode } from '@tallybus/contracts/errors';
import { type ModelApiError, ModelConnectionError } from './api-errors.ts';
import type { Operation } from './model-span.ts';

export interface ErrorClassification {
  /** Continues "The model NAME at HOST …". */
  advice: string;
  code?: ErrorCode;
  /** The same request may succeed later. */
  transient?: boolean;
  /** The provider's words may quote part of the key. */
  withholdDetail?: boolean;
  isContextOverflow?: boolean;
  isRateLimit?: boolean;
}

const badKey =
  /api[ _-]?key.{0,20}(invalid|not valid|incorrect)|(invalid|incorrect|valid).api.?key/i;
// The leading numbers are Zhipu's error codes.
const noQuota =
  /^1113 |insufficient.(quota|balance)|arrearage|credit balance is too low|billing_error|余额不足/i;
const batchTooSmall = /increase the physical batch size|larger than the physical batch size/i;
const noTools =
  /(not|n't) support\w* (tool|function)|(tools?|tool (use|call\w*)|function.call\w*)\W+(is |are )?(not (supported|enabled)|unsupported)|enable-auto-tool-choice|support tool use|requires --jinja|(unsupported|unrecognized|unknown) [\w ]+: \W?tools\b/i;
const tooLong =
  /^1261 |context.(length|window|size|limit)|exceeded model token limit|too many tokens|(prompt|input) is too long|input length|input token count|maximum model length/i;
const unknownModel =
  /^1211 |^not_found_error model|model.{0,120}(not.found|not.exist)|(unknown|invalid|no such) model|supported (api )?model names/i;
const filtered =
  /^1301 |content.(filter|policy|management)|data_?inspection_?failed|content exists risk/i;

export function classifyError(
  error: ModelApiError | ModelConnectionError,
  operation: Operation,
): ErrorClassification {
  return error instanceof ModelConnectionError
    ? classifyConnectionError(error)
    : classifyApiError(error, operation);
}

/** Whether the server has no such path, as opposed to no such model. */
export function isUnknownRoute({ status, providerCode, detail }: ModelApiError): boolean {
  return (
    (status === 404 || status === 405) &&
    !unknownModel.test(`${providerCode} ${detail.slice(0, 2000)}`)
  );
}

function classifyApiError(
  { status, detail, providerCode }: ModelApiError,
  operation: Operation,
): ErrorClassification {
  const errorText = `${providerCode} ${detail.slice(0, 2000)}`;
  if (status === 401 || badKey.test(errorText)) {
    return { advice: "refused the API key. Check the model's key.", withholdDetail: true };
  }
  if (status === 402 || noQuota.test(errorText)) {
    return { advice: 'has no credit left. Top up the account with its provider.' };
  }
  if (status === 429) {
    return {
      advice: 'is limiting the rate of requests. Try again shortly.',
      transient: true,
      isRateLimit: true,
    };
  }
  if (status === 529) {
    return { advice: 'is overloaded. Try again shortly.', transient: true, isRateLimit: true };
  }
  if (batchTooSmall.test(errorText)) {
    return {
      advice:
        "cannot take a text longer than its batch size. Start llama-server with a larger --ubatch-size and --batch-size, such as 2048, or lower the knowledge base's chunk size.",
    };
  }
  if (operation !== 'chat' && (status === 413 || tooLong.test(errorText))) {
    return {
      advice:
        "cannot take a text this long. Lower the knowledge base's chunk size, or use a model with a larger context.",
    };
  }
  if (noTools.test(errorText)) {
    return {
      code: 'model_lacks_tools',
      advice: 'does not support tool calls, which agents need. Choose a model that does.',
    };
  }
  if (status === 413 || tooLong.test(errorText)) {
    return {
      isContextOverflow: true,
      advice:
        'cannot take a prompt this long. Start a new session, or use a model with a larger context.',
    };
  }
  if (filtered.test(errorText)) {
    return { advice: 'blocked the request with its content filter. Rephrase the question.' };
  }
  if (unknownModel.test(errorText)) {
    return { advice: "is not known there. Check the model's name, and that it is installed." };
  }
  return classifyStatus(status);
}

function classifyStatus(status: number): ErrorClassification {
  if (status === 403) {
    return { advice: 'denied access. Check that the key may use this model.' };
  }
  if (status === 404 || status === 405) {
    return {
      advice: `was not found (HTTP ${status}). Check the protocol, and the URL: it usually ends in /v1.`,
    };
  }
  if (status === 200) {
    return { advice: 'reported an error in its reply. Try again shortly.', transient: true };
  }
  if (status >= 500 || status === 408 || status === 409) {
    return { advice: `is failing (HTTP ${status}). Try again shortly.`, transient: true };
  }
  return { advice: `rejected the request (HTTP ${status}). Check the model's settings.` };
}

function classifyConnectionError({ code }: ModelConnectionError): ErrorClassification {
  if (code.startsWith('PROXY_')) {
    const status = Number(code.slice('PROXY_'.length));
    return {
      advice: `could not be reached: the proxy answered HTTP ${status}. Check HTTPS_PROXY, HTTP_PROXY and NO_PROXY.`,
      transient: status >= 500,
    };
  }
  if (/CERT|SSL|TLS|EPROTO|UNABLE_TO_VERIFY/.test(code)) {
    return {
      advice: `failed the TLS handshake (${code}). Check http or https in the URL; for a private authority, set NODE_EXTRA_CA_CERTS.`,
    };
  }
  switch (code) {
    case 'ENOTFOUND':
      return { advice: 'has a host name that does not resolve. Check the URL.' };
    case 'ECONNREFUSED':
      return {
        advice:
          'refused the connection. Check that its server is running, the port, and any proxy.',
        transient: true,
      };
    case 'UND_ERR_HEADERS_TIMEOUT':
    case 'UND_ERR_BODY_TIMEOUT':
      return {
        advice: 'stopped answering. If it is only slow, raise TALLYBUS_MODEL_IDLE_SECONDS.',
        transient: true,
      };
    case 'INCOMPLETE_RESPONSE':
    case 'ECONNRESET':
    case 'UND_ERR_SOCKET':
      return {
        advice: 'closed the connection before its reply was complete. Try again.',
        transient: true,
      };
    default:
      return { advice: `could not be reached (${code}). Check the network.`, transient: true };
  }
}
