import type { Bus } from '@tallybus/bus/bus';
import { describeSource, describeTable, listTables } from '@tallybus/contracts/sql';
import type { Service } from '@tallybus/runtime/service';
import type { AuthorizedSchemas } from '../access/authorized-schemas.ts';
import { mergeAccessValues } from '../access/values/access-value-reader.ts';
import { createSnapshots } from '../access/visible-tables.ts';
import { loadVerifiedExamples } from '../examples/verified-examples.ts';
import { createLegend } from '../profiling/legend.ts';
import { ProfileCache } from '../profiling/profile-cache.ts';
import { formatProfile } from '../profiling/profile-text.ts';
import { matchValues } from '../profiling/value-index/match-values.ts';
import { SchemaPrompt } from './schema-prompt.ts';
import { formatTableDefinition } from './schema-text.ts';

/** Serves the schema descriptions that a model may receive. */
export function serveCatalog(bus: Bus, views: AuthorizedSchemas, schemaTokens: number): Service[] {
  return [
    bus.serve(describeSource, async ({ access, question, schemaTokens: limit = schemaTokens }) => {
      const { view, configuration } = await views.open(access);
      const { matches, accessValues: matchAccessValues } = await matchValues(view, question);
      // A stored value in the question makes its table relevant.
      const { profiled, accessValues, ...prompt } = await SchemaPrompt.of(view).write(
        [...matches.map(({ table }) => table), question].join(' '),
        Math.min(limit, schemaTokens),
      );
      const verified = await loadVerifiedExamples(configuration, access.dataSourceId);
      const examples = await verified.findRelevant(question, { view, schema: prompt.schema });
      const quoted = new Set([
        ...profiled,
        ...matches.map(({ table }) => view.require(table)),
        ...examples.flatMap(({ tables }) => tables),
      ]);
      const quotedAccessValues = mergeAccessValues([accessValues, matchAccessValues]);
      // An example holds no value of a filtered table other than those of its profile.
      const exampleValues = new Map(
        [...quoted].filter(({ rowFilter }) => rowFilter).map(({ name }) => [name, []]),
      );
      return {
        dialect: view.catalogue.server.label,
        timezone: view.timezone,
        maxRows: view.maxRows,
        ...prompt,
        legend: profiled.length > 0 ? createLegend(prompt.schema) : [],
        valueMatches: matches,
        examples: examples.map(({ question, sql }) => ({ question, sql })),
        stamps: createSnapshots(
          [...quoted],
          access,
          new Map([...exampleValues, ...quotedAccessValues]),
        ),
      };
    }),

    bus.serve(listTables, async ({ access }) => {
      const { view } = await views.openComplete(access);
      const tables = [...view.tables.values()];
      return { tables: tables.map(({ name, kind, comment }) => ({ name, kind, comment })) };
    }),

    bus.serve(describeTable, async ({ access, table, withValues }) => {
      const { view } = await views.openComplete(access);
      const found = view.find(table) ?? view.require(table.replace(/^[`"]|[`"]$/g, ''));
      const profiles = await ProfileCache.of(view).getProfiles(view, withValues ? [found] : []);
      const profile = profiles.get(found);
      const profileText = profile && formatProfile(found, profile, view.dialect);
      return {
        definition: formatTableDefinition(found, view.dialect, profileText),
        stamps: profile ? createSnapshots([found], access, profile.accessValues) : [],
      };
    }),
  ];
}
