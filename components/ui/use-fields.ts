import { useState } from 'react';

/** A form's values. Spread `bind('slug')` on a field to give it its name, value and change handler. */
export function useFields<Values extends object>(initial: Values) {
  const [values, setValues] = useState(initial);
  const set = (changes: Partial<Values>) => setValues((current) => ({ ...current, ...changes }));

  const bind = <Name extends keyof Values & string>(name: Name) => ({
    name,
    value: values[name],
    onChange: (value: Values[Name]) => setValues((current) => ({ ...current, [name]: value })),
  });

  return { values, set, bind };
}
