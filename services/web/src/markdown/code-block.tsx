import { createElement, type ReactNode } from 'react';
import { CopyButton } from '../shell/icon-button.tsx';
import classes from './markdown.module.css';

/** Its first group is what to leave plain, its second a string, and its third a keyword. */
const sqlToken =
  /(`[^`]*`|"[^"]*")|('(?:[^'\\]|\\.)*')|\b(select|distinct|from|where|group by|order by|having|limit|offset|with|recursive|as|on|using|(?:left|right|inner|cross|full|outer|join)|and|or|not|in|is|null|between|like|exists|case|when|then|else|end|union|all|over|partition by|asc|desc)\b/gi;

function colourSql(sql: string): ReactNode[] {
  const kinds = [undefined, undefined, classes.string, classes.keyword];
  return sql.split(sqlToken).map((piece, index) => {
    const className = piece && kinds[index % 4];
    return className ? createElement('span', { className }, piece) : piece;
  });
}

export function CodeBlock({ code, language }: { code: string; language?: string }): ReactNode {
  return (
    <div className={classes.code}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <pre tabIndex={0}>
        {createElement('code', null, ...(language === 'sql' ? colourSql(code) : [code]))}
      </pre>
      <CopyButton text={code} />
    </div>
  );
}
