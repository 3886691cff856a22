import type { ModelEndpoint, ModelProtocol } from '@tallybus/contracts/model';
import type { AssistantMessage } from './messages.ts';

export function getDataSource(protocol: ModelProtocol, { url, name }: ModelEndpoint): string {
  return `${protocol} ${URL.parse(url)?.host} ${name}`;
}

/** Undefined for another model's data: providers reject signatures that they did not issue. */
export function readProviderData<Value>(
  { providerData }: AssistantMessage,
  source: string,
): Value | undefined {
  return providerData?.source === source ? (providerData.value as Value) : undefined;
}
