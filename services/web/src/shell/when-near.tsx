import { type ReactNode, startTransition, useLayoutEffect, useRef, useState } from 'react';

/** Whatever flies past in less time is not worth the stutter of drawing it. */
const dwellMs = 120;

/** Puts off its children until they are in or near the view, and then keeps them. */
export function WhenNear({
  placeholder,
  children,
}: {
  placeholder: ReactNode;
  children: ReactNode;
}): ReactNode {
  const place = useRef<HTMLDivElement>(null);
  const [isNear, setIsNear] = useState(false);

  useLayoutEffect(() => {
    if (isNear || !place.current) return undefined;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let isFirstLook = true;
    const observer = new IntersectionObserver(
      (entries) => {
        clearTimeout(timer);
        if (entries.at(-1)?.isIntersecting) {
          const show = (): void => startTransition(() => setIsNear(true));
          timer = setTimeout(show, isFirstLook ? 0 : dwellMs);
        }
        isFirstLook = false;
      },
      { root: place.current.closest('[data-scroller]'), rootMargin: '300px' },
    );
    observer.observe(place.current);
    return () => {
      clearTimeout(timer);
      observer.disconnect();
    };
  }, [isNear]);

  return <div ref={place}>{isNear ? children : placeholder}</div>;
}
