import type { SyntheticEvent } from 'react';

/** A form's `onSubmit`, in place of the browser's own sending. */
export function submitting(act: () => unknown): (event: SyntheticEvent) => void {
  return (event) => {
    event.preventDefault();
    act();
  };
}
