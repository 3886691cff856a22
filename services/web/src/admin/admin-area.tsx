import { Text } from '@mantine/core';
import { ArrowLeft } from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { Navigate, Route, Routes } from 'react-router';
import { Frame, NavItem } from '../shell/frame.tsx';
import { NotFound } from '../shell/not-found.tsx';
import { Loading } from '../shell/states.tsx';
import { ChunkPage, DocumentPage } from './knowledge/document-pages.tsx';
import { chunks, documents } from './knowledge/knowledge.ts';
import classes from './layout/layout.module.css';
import { models } from './models/model.ts';
import { useAll } from './records/kind.ts';
import { guidePage, type Section, useSections } from './sections.tsx';
import { sources } from './sources/source.ts';
import { useAdminTexts } from './texts.ts';

const below = (page: string): string => page.replace('/admin/', '');

/** Everything under `/admin`. It is loaded only when someone goes there. */
export default function AdminArea(): ReactNode {
  const t = useAdminTexts();
  const groups = useSections();
  const sections = groups.flatMap((group) => group.sections);
  const navigation = (
    <div className={classes.navigation}>
      <NavItem to="/" end label={t.back} icon={<ArrowLeft />} />
      {groups.map(({ heading, sections }) => (
        <Fragment key={heading}>
          {heading && (
            <Text size="xs" c="dimmed" fw={600} px={10} pt={10} pb={2}>
              {heading}
            </Text>
          )}
          {sections.map(({ page, title, icon: Icon }) => (
            <NavItem key={page} to={page} label={title} icon={<Icon />} />
          ))}
        </Fragment>
      ))}
    </div>
  );
  return (
    <Routes>
      <Route element={<Frame navigation={navigation} />}>
        <Route index element={<Entrance sections={sections} />} />
        {sections.map(({ page, content, record }) => (
          <Route key={page} path={below(page)}>
            <Route index element={content} />
            {record && <Route path=":id" element={record} />}
          </Route>
        ))}
        <Route path={`${below(documents.page)}/:id`} element={<DocumentPage />} />
        <Route path={`${below(chunks.page)}/:id`} element={<ChunkPage />} />
        <Route path="*" element={<NotFound />} />
      </Route>
    </Routes>
  );
}

const demoSources = ['demo', 'shop demo'];

/** Leads to the guide until there is a model and a source other than the demo's. */
function Entrance({ sections }: { sections: Section[] }): ReactNode {
  const [chatModels, allSources] = [useAll(models, { category: 'chat' }), useAll(sources)];
  if (chatModels.isFetching || allSources.isFetching) return <Loading />;
  const isSetUp =
    chatModels.data?.total && allSources.data?.rows.some(({ name }) => !demoSources.includes(name));
  const first = sections.find(({ page }) => !isSetUp || page !== guidePage);
  return first ? <Navigate to={first.page} replace /> : <NotFound />;
}
