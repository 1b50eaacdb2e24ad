import { Card } from '@/components/ui/card';
import { DescriptionItem, DescriptionList } from '@/components/ui/description-list';
import { Section } from '@/components/ui/section';
import { SHIPPED_PARSERS } from '@/server/core/parser-package';

export function ShippedParsers() {
  return (
    <Section title="Shipped with Bulkhead">
      <Card>
        <DescriptionList>
          {SHIPPED_PARSERS.map(({ parserId, description }) => (
            <DescriptionItem key={parserId} label={parserId}>
              {description}
            </DescriptionItem>
          ))}
        </DescriptionList>
      </Card>
    </Section>
  );
}
