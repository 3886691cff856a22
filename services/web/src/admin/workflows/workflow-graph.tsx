import type { maxSteps, Problem } from '@tallybus/contracts/workflow/definition';
import { type ReactNode, useId, useMemo } from 'react';
import { Hint } from '../layout/notes.tsx';
import { sketchSteps } from './draft-steps.ts';
import classes from './graph.module.css';
import { type Box, layOut, pathThrough, shorten } from './graph-layout.ts';
import { useWorkflowTexts } from './texts.ts';

const maxDrawn: typeof maxSteps = 100;

interface WorkflowGraphProps {
  definition: unknown;
  problems: Problem[];
  onChoose(stepIndex: number): void;
}

function corner({ x, y, width, height }: Box): Box {
  return { x: x - width / 2, y: y - height / 2, width, height };
}

export function WorkflowGraph({ definition, problems, onChoose }: WorkflowGraphProps): ReactNode {
  const t = useWorkflowTexts();
  const tip = useId();
  const steps = useMemo(() => sketchSteps(definition).slice(0, maxDrawn), [definition]);
  const { width, height, boxes, end, arrows } = useMemo(() => layOut(steps, t), [steps, t]);
  if (steps.length === 0) return <Hint>{t.noSteps}</Hint>;

  function stepBox(box: Box, index: number): ReactNode {
    const { id = '', label, kind = 'answer' } = steps[index] ?? {};
    const isFaulty = problems.some(({ path }) => path[0] === 'steps' && path[1] === index);
    return (
      <foreignObject key={index} {...corner(box)} overflow="visible">
        <button
          type="button"
          className={classes.step}
          data-faulty={isFaulty || undefined}
          title={label}
          onClick={() => onChoose(index)}
        >
          <b>{label ?? id}</b>
          <span>
            {shorten(
              [Object.hasOwn(t.kinds, kind) ? t.kinds[kind] : kind, label && id]
                .filter(Boolean)
                .join(' · '),
              24,
            )}
          </span>
        </button>
      </foreignObject>
    );
  }

  return (
    <div className={classes.canvas}>
      <svg
        aria-label={t.graph}
        viewBox={`0 0 ${width} ${height}`}
        style={{ maxWidth: width, minWidth: width * 0.75 }}
      >
        <marker
          id={tip}
          viewBox="0 0 8 8"
          refX="8"
          refY="4"
          markerWidth="6"
          markerHeight="6"
          orient="auto"
        >
          <path d="M0 0L8 4L0 8z" fill="currentColor" />
        </marker>
        {arrows.map(({ key, points, onFailure }) => (
          <path
            key={key}
            className={classes.arrow}
            d={pathThrough(points)}
            strokeDasharray={onFailure ? '4 3' : undefined}
            markerEnd={`url(#${tip})`}
          />
        ))}
        {arrows.map(
          ({ key, text, x, y }) =>
            text && (
              <text key={key} className={classes.words} x={x} y={y}>
                {text}
              </text>
            ),
        )}
        {boxes.map(stepBox)}
        {end && (
          <>
            <rect className={classes.arrow} {...corner(end)} rx={end.height / 2} />
            <text className={classes.words} x={end.x} y={end.y}>
              {t.end}
            </text>
          </>
        )}
      </svg>
    </div>
  );
}
