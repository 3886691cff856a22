// Loaded on demand. A dynamic import of a bundled CommonJS package has no named exports; this has.
export { NodeSDK } from '@opentelemetry/sdk-node';
