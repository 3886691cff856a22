import { type RefObject, useLayoutEffect, useRef, useState } from 'react';

interface Sticking {
  /** For the element that scrolls. Its one child holds the content. */
  scroller: RefObject<HTMLElement | null>;
  isAtEnd: boolean;
  goToEnd(): void;
}

/** Keeps the end in view as the content grows, until the reader scrolls up or opens something. */
export function useStickToEnd(): Sticking {
  const scroller = useRef<HTMLElement>(null);
  const sticks = useRef(true);
  const [isAtEnd, setIsAtEnd] = useState(true);

  useLayoutEffect(() => {
    const element = scroller.current as HTMLElement;
    const isNearEnd = (): boolean =>
      element.scrollHeight - element.scrollTop - element.clientHeight < 24;
    let lastTop = 0;
    const observer = new ResizeObserver(() => {
      if (sticks.current) element.scrollTop = element.scrollHeight;
      lastTop = element.scrollTop;
      setIsAtEnd(isNearEnd());
    });
    observer.observe(element);
    observer.observe(element.firstElementChild as Element);

    const listening = new AbortController();
    const options = { signal: listening.signal, passive: true };
    const onScroll = (): void => {
      if (isNearEnd()) sticks.current = true;
      else if (element.scrollTop < lastTop) sticks.current = false;
      lastTop = element.scrollTop;
      setIsAtEnd(sticks.current || isNearEnd());
    };
    const onClick = ({ target }: Event): void => {
      if ((target as Element).closest('summary, label')) sticks.current = false;
    };
    element.addEventListener('scroll', onScroll, options);
    element.addEventListener('click', onClick, options);
    return () => {
      observer.disconnect();
      listening.abort();
    };
  }, []);

  function goToEnd(): void {
    sticks.current = true;
    scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  }
  return { scroller, isAtEnd, goToEnd };
}
