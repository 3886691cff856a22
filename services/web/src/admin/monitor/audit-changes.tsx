import { Table, Text } from '@mantine/core';
import type { FieldChange } from '@tallybus/contracts/audit';
import type { ReactNode } from 'react';
import { formatValue } from '../records/yaml-text.ts';
import { useMonitorTexts } from './texts.ts';

interface AuditChangesProps {
  changes: Record<string, FieldChange>;
  /** Every changed field, including those whose values are not recorded. */
  changed: string[];
}

const valueStyle = { whiteSpace: 'pre-wrap', overflowWrap: 'anywhere' } as const;

export function AuditChanges({ changes, changed }: AuditChangesProps): ReactNode {
  const t = useMonitorTexts();
  const fields = [...new Set([...Object.keys(changes), ...changed])];
  if (fields.length === 0) return null;
  return (
    <Table layout="fixed" styles={{ td: { verticalAlign: 'top' } }}>
      <Table.Thead>
        <Table.Tr>
          <Table.Th w="26%">{t.field}</Table.Th>
          <Table.Th>{t.oldValue}</Table.Th>
          <Table.Th>{t.newValue}</Table.Th>
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {fields.map((field) => {
          const change = changes[field];
          return (
            <Table.Tr key={field}>
              <Table.Td style={valueStyle}>
                {field}
                {change?.partial && (
                  <Text size="xs" c="dimmed">
                    {t.partialChange}
                  </Text>
                )}
              </Table.Td>
              {change ? (
                (['old', 'new'] as const).map((side) => (
                  <Table.Td key={side} ff="monospace" fz="xs" style={valueStyle}>
                    {formatValue(change[side]) || '–'}
                  </Table.Td>
                ))
              ) : (
                <Table.Td colSpan={2} c="dimmed">
                  {t.valuesNotRecorded}
                </Table.Td>
              )}
            </Table.Tr>
          );
        })}
      </Table.Tbody>
    </Table>
  );
}
