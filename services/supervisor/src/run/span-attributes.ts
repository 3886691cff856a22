import type { SpanOptions } from '@opentelemetry/api';
import type { Job } from '@tallybus/contracts/job';
import { measureDuration } from '@tallybus/runtime/gen-ai-metrics';
import { metrics } from '@tallybus/runtime/metrics';
import { inSpan } from '@tallybus/runtime/spans';

// Names and attributes follow OpenTelemetry's conventions for generative AI.

export function agentSpan(agent: string, job: Job): [name: string, options: SpanOptions] {
  const attributes = {
    'gen_ai.operation.name': 'invoke_agent',
    'gen_ai.agent.name': agent,
    'gen_ai.conversation.id': job.sessionId,
    'tallybus.run.id': job.runId,
    'tallybus.workflow.name': job.workflow?.name,
  };
  return [`invoke_agent ${agent}`, { attributes }];
}

export function inToolSpan<Result>(tool: string, work: () => Promise<Result>): Promise<Result> {
  const attributes = {
    'gen_ai.operation.name': 'execute_tool',
    'gen_ai.tool.name': tool,
    'gen_ai.tool.type': 'function',
  };
  return inSpan(`execute_tool ${tool}`, { attributes }, () =>
    measureDuration(metrics?.genAi.toolDuration, attributes, work),
  );
}
