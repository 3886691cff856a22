import { type Command, InvalidArgumentError, Option } from 'commander';

export const remoteOption = [
  '--url <address>',
  'a gateway elsewhere; the key is in TALLYBUS_API_KEY',
] as const;

const askHelp = `
Examples:
  tallybus ask "Paid sales by region for August 2026 as a bar chart" --chart sales.svg
  tallybus ask "2026年8月各地区的订单数"
  tallybus ask --continue "Use July instead"
  tallybus ask --workflow "Sales Report Process" "Paid sales by region in August 2026"

Your own database and model:
  AGENT_DB_URL=mysql://reader:secret@127.0.0.1:3306/shop AGENT_ALLOWED_TABLES=orders,customers \\
  TALLYBUS_MODEL=qwen3 TALLYBUS_MODEL_URL=http://127.0.0.1:11434/v1 \\
  tallybus ask "How many orders are there?"

Exits with 0 only if the run completed.`;

const chatHelp = `
Examples:
  tallybus chat --agent "Shop Analyst"
  printf '%s\\n' "Paid sales by region for August 2026" "Use July instead" | tallybus chat`;

export function addAskingCommands(program: Command): void {
  const conversing = (name: string, description: string): Command =>
    program
      .command(name)
      .description(description)
      .option('--agent <name>', 'the agent to ask, by name or id')
      .option('--continue', 'follow up on the last question')
      .option(...remoteOption);

  conversing('ask', 'ask the running stack a question, or start one just for it')
    .argument('[question...]')
    .addOption(new Option('--workflow <name>', 'run a workflow, by name or id').conflicts('agent'))
    .option('--input <name=value>', "one of the workflow's inputs; may be repeated", addInput)
    .option('--chart <file.svg>', 'also save the chart as SVG')
    .option('--json', "print only the run's events, one a line")
    .addHelpText('after', askHelp)
    .action(async (words, options) => (await import('../commands/ask.ts')).ask(words, options));

  conversing('chat', 'hold a conversation, a question a line')
    .addHelpText('after', chatHelp)
    .action(async (options) => (await import('../commands/chat.ts')).chat(options));
}

function addInput(text: string, inputs: Record<string, string> = {}): Record<string, string> {
  const [, name, value = ''] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('Write it as name=value.');
  if (Object.hasOwn(inputs, name)) throw new InvalidArgumentError(`${name} is given twice.`);
  return { ...inputs, [name]: value };
}
