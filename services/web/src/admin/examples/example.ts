import type { ExampleRecord } from '@tallybus/gateway/api-types';
import { BadgeCheck } from 'lucide-react';
import type { Kind } from '../records/kind.ts';
import { useExampleTexts } from './texts.ts';

export type Example = ExampleRecord;

export const examples: Kind<Example> = {
  path: '/agent/example',
  permission: 'agent:example',
  page: '/admin/examples',
  icon: BadgeCheck,
  label: 'question',
  blank: {},
  useTexts: useExampleTexts,
};
