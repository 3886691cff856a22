import { ClientError, ConnectionError } from '@tallybus/client/client-error';
import { client, token } from '../../api/client.ts';
import { documents } from './knowledge.ts';

/** Adds a file to a base, and starts parsing it. `fetch` cannot tell how much has been sent. */
export function uploadFile(
  baseId: string,
  file: File,
  onProgress: (percent: number) => void,
): Promise<void> {
  const form = new FormData();
  form.set('knowledgeId', baseId);
  form.set('autoParse', 'true');
  form.set('file', file);
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open('POST', `${client.url}${documents.path}/upload`);
    request.setRequestHeader('authorization', `Bearer ${token.get()}`);
    request.responseType = 'json';
    request.upload.onprogress = ({ loaded, total }) => onProgress((100 * loaded) / total);
    request.onloadend = () => {
      const { status, response } = request;
      if (status === 200) resolve();
      else if (response?.error) reject(new ClientError(response.error, response.msg));
      else if (status > 0) reject(new Error(`HTTP ${status} ${request.statusText}`));
      else reject(new ConnectionError('The upload did not arrive.'));
    };
    request.send(form);
  });
}
