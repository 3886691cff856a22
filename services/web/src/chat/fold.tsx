import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import classes from './chat.module.css';

/** A quiet line that opens. What it holds is rendered only while it is open. */
export function Fold({
  icon,
  summary,
  children,
}: {
  icon: ReactNode;
  summary: string;
  children: ReactNode;
}): ReactNode {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <details className={classes.fold} onToggle={(event) => setIsOpen(event.currentTarget.open)}>
      <summary>
        {icon}
        {summary}
        <ChevronRight />
      </summary>
      {isOpen && <div>{children}</div>}
    </details>
  );
}
