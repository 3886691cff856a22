import type { ToolCall } from '../../messages.ts';
import { createCallId } from '../../reply-builder.ts';
import { isJsonObject } from '../../tool-arguments.ts';
import type { ToolCallDelta } from './chunk.ts';
import type { VendorFields } from './messages.ts';

interface PartialCall extends ToolCall {
  vendorFields: Record<string, unknown>;
}

const usualFields = new Set(['index', 'id', 'type', 'function']);

/** Joins the pieces of tool calls, though providers omit, repeat or reuse both index and id. */
export class ToolCallAssembler {
  private readonly calls: PartialCall[] = [];
  private readonly byIndex = new Map<number, PartialCall>();
  private readonly byId = new Map<string, PartialCall>();

  push(delta: ToolCallDelta): void {
    const { index, id, function: called } = delta;
    let call = this.findEarlier(delta);
    if (!call || beginsAnother(call, delta)) {
      call = { id: '', name: '', arguments: '', vendorFields: {} };
      this.calls.push(call);
    }
    if (typeof index === 'number') this.byIndex.set(index, call);
    if (id) this.byId.set(id, call);
    call.id ||= id ?? '';
    call.name ||= called?.name ?? '';
    const piece = called?.arguments ?? '';
    call.arguments += typeof piece === 'string' ? piece : JSON.stringify(piece);
    for (const field in delta) {
      if (!usualFields.has(field) && delta[field] !== null) call.vendorFields[field] = delta[field];
    }
  }

  finish(): { toolCalls: ToolCall[]; vendorFields: VendorFields['toolCalls'] } {
    const usedIds = new Set<string>();
    const calls = this.calls.filter(({ name }) => name !== '');
    for (const call of calls) {
      if (!call.id || usedIds.has(call.id)) call.id = createCallId();
      usedIds.add(call.id);
      if (call.arguments.trim() === '') call.arguments = '{}';
    }
    return {
      toolCalls: calls.map(({ vendorFields: _vendorFields, ...call }) => call),
      vendorFields: Object.fromEntries(
        calls
          .filter((call) => Object.keys(call.vendorFields).length > 0)
          .map((call) => [call.id, call.vendorFields]),
      ),
    };
  }

  private findEarlier({ index, id }: ToolCallDelta): PartialCall | undefined {
    if (typeof index === 'number') return this.byIndex.get(index);
    return (id ? this.byId.get(id) : undefined) ?? this.calls.at(-1);
  }
}

function beginsAnother(call: PartialCall, { index, id, function: called }: ToolCallDelta): boolean {
  if (!called?.name || !call.name) return false;
  if (called.name !== call.name || (id && call.id && id !== call.id)) return true;
  // The same name again is a repeated header, unless the arguments before it are already whole.
  const isClosingEcho = !called.arguments && (typeof index === 'number' || Boolean(id));
  return !isClosingEcho && isJsonObject(call.arguments);
}
