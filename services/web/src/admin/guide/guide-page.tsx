import { Anchor, Stack, Stepper } from '@mantine/core';
import type { ReactNode } from 'react';
import { Link, useSearchParams } from 'react-router';
import { Page } from '../../shell/page.tsx';
import { agents } from '../agents/agent.ts';
import { Hint } from '../layout/notes.tsx';
import { ChatBox } from '../layout/try-panel.tsx';
import { ModelStep, noModel } from './model-step.tsx';
import { SourceStep } from './source-step.tsx';
import { TablesStep } from './tables-step.tsx';
import { useGuideTexts } from './texts.ts';

/** What the first three steps each settle. They are in the address, so a reload carries on. */
const outcomes = ['model', 'source', 'agent'] as const;

/** The button that led to a step is gone, and the keyboard would start again from the top. */
function takeFocus(step: HTMLElement | null): void {
  step?.focus({ preventScroll: true });
}

export function GuidePage(): ReactNode {
  const t = useGuideTexts();
  const [search, setSearch] = useSearchParams();
  const [modelId, sourceId, agentId] = outcomes.map((name) => search.get(name));
  const step = [modelId, sourceId, agentId, null].indexOf(null);
  const settle = (name: (typeof outcomes)[number]) => (id: string) =>
    setSearch([...search, [name, id]]);
  const goBack = (to: number): void => setSearch([...search].slice(0, to));

  function content(): ReactNode {
    if (modelId == null) return <ModelStep onDone={settle('model')} />;
    if (sourceId == null) return <SourceStep onDone={settle('source')} />;
    if (agentId == null) {
      return (
        <TablesStep
          modelId={modelId === noModel ? undefined : modelId}
          sourceId={sourceId}
          onDone={settle('agent')}
        />
      );
    }
    return (
      <Stack gap="sm">
        <Hint>
          {t.ready}{' '}
          <Anchor component={Link} to={`${agents.page}/${agentId}`} inherit underline="always">
            {t.openAgent}
          </Anchor>
        </Hint>
        <ChatBox appKey={`agent:${agentId}`} />
      </Stack>
    );
  }

  return (
    <Page title={t.title} description={t.description} width={860}>
      <Stepper
        active={step}
        onStepClick={goBack}
        allowNextStepsSelect={false}
        size="sm"
        iconSize={26}
        wrap={false}
        styles={{ separator: { marginInline: 6, minWidth: 0 }, stepBody: { marginInlineStart: 6 } }}
      >
        {t.steps.map((label) => (
          <Stepper.Step key={label} label={label} />
        ))}
      </Stepper>
      <section
        key={step}
        ref={step > 0 ? takeFocus : undefined}
        tabIndex={-1}
        aria-label={t.steps[step]}
        style={{ outline: 'none' }}
      >
        {content()}
      </section>
    </Page>
  );
}
