import { expect, test } from 'vitest';
import { isSkillRelevant } from './skill-match.ts';

const skill = {
  name: 'refund-policy',
  description: 'Use this when the user asks about refunds for damaged goods. 处理退款和发票。',
  keywords: [],
  instructions: '',
};

test.each([
  ['Use the Refund Policy skill', [], true],
  ['How many refunds were for damaged items?', [], true],
  ['上个月退款和发票有多少', [], true],
  ['What about this user?', [], false],
  ['Sales of goods by region', [], false],
  ['WHY did sales fall?', ['why'], true],
  ['销售额为什么下降了', ['为什么'], true],
  ['Sales in Whyalla', ['why'], false],
])('%s, with keywords %j: %s', (question, keywords, expected) => {
  expect(isSkillRelevant({ ...skill, keywords }, question)).toBe(expected);
});
