import { Stack, UnstyledButton } from '@mantine/core';
import { detectLanguage } from '@tallybus/answer/detect-language';
import { ArrowUpRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLanguage } from '../texts/language.ts';
import classes from './chat.module.css';
import type { ChatApp } from './use-apps.ts';

interface SuggestionsProps {
  app: ChatApp;
  most: number;
  onChoose(question: string): void;
}

/** Those in the reader's language come first. */
export function Suggestions({ app, most, onChoose }: SuggestionsProps): ReactNode {
  const language = useLanguage();
  const isForeign = (question: string): number => Number(detectLanguage(question) !== language);
  const questions = [...new Set(app.suggestedQuestions)].sort(
    (a, b) => isForeign(a) - isForeign(b),
  );
  return (
    <Stack gap={6} w="100%">
      {questions.slice(0, most).map((question) => (
        <UnstyledButton
          key={question}
          className={classes.suggestion}
          onClick={() => onChoose(question)}
        >
          {question}
          <ArrowUpRight opacity={0.5} />
        </UnstyledButton>
      ))}
    </Stack>
  );
}

/** A workflow that takes inputs shows them first, so a suggestion only fills the box. */
export function takesInputs({ fields = {} }: ChatApp): boolean {
  return Object.keys(fields).length > 0;
}
