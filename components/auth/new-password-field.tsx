import type { FieldProps } from '@/components/ui/field-frame';
import { PasswordField } from '@/components/ui/fields';

export const NewPasswordField = (field: FieldProps<string>) => (
  <PasswordField autoComplete="new-password" required hint="At least 12 characters." {...field} />
);
