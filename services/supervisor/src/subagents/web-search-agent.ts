import { hasCode, toFailure } from '@tallybus/contracts/errors';
import type { OfferedTool } from '@tallybus/contracts/mcp';
import { validate } from '@tallybus/contracts/validate';
import { z } from 'zod';
import { loadToolOffer } from '../prompt-context/mcp-offer.ts';
import { asData } from '../results/as-data.ts';
import { failed, type Step, type StepOutcome } from '../run/step.ts';
import { getSignature } from '../tools/mcp-signature.ts';
import { useMcpTool } from '../tools/mcp-tools.ts';
import type { Tool } from '../tools/tool.ts';
import { decodeArguments, toolParameters } from '../tools/tool-arguments.ts';
import type { Subagent } from './subagent.ts';
import { type DraftCall, gaveUp, runToolLoop } from './tool-loop.ts';

const name = 'WebSearchAgent';

const description = `Does anything that the tools below cover, and returns their output to you; \
the user does not see it. For one simple call give tool and arguments, otherwise a task. To chart \
the output, copy it into ChartGenerationAgent's data.`;

const role = `You are WebSearchAgent. Do the task with your tools, then say in a sentence what you \
did: the supervisor reads the tools' output itself. Change something only if the user asked for it.`;

const shownArguments = z.object({
  task: z.string().optional(),
  tool: z.string().optional(),
  arguments: z.string().optional().describe('A JSON object'),
});
const parameters = toolParameters(shownArguments);
const objectSchema = z.record(z.string(), z.unknown());
const givenSchema = {
  type: 'object',
  properties: { task: { type: 'string' }, tool: { type: 'string' }, arguments: { type: 'object' } },
};
const givenArguments = z.object({
  task: z.string().nullish(),
  tool: z.string().nullish(),
  arguments: z.unknown().optional(),
});

export const webSearchAgent: Subagent = {
  name,
  async offer(run) {
    const { tools } = await run.load(loadToolOffer);
    if (tools.length === 0) return undefined;
    const lines = tools.map((tool) => `- ${getSignature(tool)}`);
    return { name, description: [description, ...lines].join('\n'), parameters };
  },
  async perform(step, argumentsJson) {
    const {
      task,
      tool,
      arguments: given,
    } = validate(givenArguments, decodeArguments(argumentsJson, givenSchema));
    const json = typeof given === 'string' ? given : JSON.stringify(given ?? {});
    const draft = tool
      ? { name: tool, arguments: validate(objectSchema, decodeArguments(json, { type: 'object' })) }
      : undefined;
    return { ...(await useTools(step, task ?? undefined, draft)), final: false };
  },
};

async function useTools(
  step: Step,
  task: string | undefined,
  draft: DraftCall | undefined,
): Promise<StepOutcome> {
  // Logged, so that a resumed run meets the same tools with the same need of approval.
  const offered = await step.once(async () => (await step.run.load(loadToolOffer)).tools);
  const outputs: string[] = [];
  let callsMade = 0;

  const toTool = (tool: OfferedTool): Tool => ({
    name: tool.name,
    description: tool.description,
    parameters: tool.parameters,
    async call(json) {
      const isDraft = callsMade++ === 0 && draft?.name === tool.name;
      try {
        const output = await useMcpTool(
          step,
          tool,
          JSON.stringify(decodeArguments(json, tool.parameters)),
        );
        outputs.push(output);
        return isDraft ? { status: 'completed', report: () => '' } : output;
      } catch (error) {
        // A refusal is not a fault for the model to repair.
        if (hasCode(error, 'approval_declined')) return failed(toFailure(error));
        throw error;
      }
    },
  });

  const outcome = await runToolLoop(step, {
    role,
    task,
    draft: draft && [draft],
    tools: offered.map(toTool),
    onText: (text, failure) =>
      outputs.length > 0 ? { status: 'completed', report: () => text } : gaveUp(text, failure),
  });
  // Calls that succeeded are reported even if a later one failed, so that none is made again.
  const report = (): string => {
    const remark = outcome.report();
    return [...outputs, ...(remark ? [asData(`report of ${name}`, remark)] : [])].join('\n');
  };
  return { ...outcome, report };
}
