import { defineTexts } from '../texts/define-texts.ts';

export const useTexts = defineTexts({
  en: {
    logIn: 'Log in',
    tagline: 'Ask about your data, and get exact tables and charts.',
    userName: 'User name',
    password: 'Password',
    tenant: 'Tenant ID',
    tenantHint: 'Leave it empty for the default tenant.',
    otherTenant: 'Use another tenant',
    singleSignOn: 'Use single sign-on',
    continueWith: (provider: string) => `Continue with ${provider}`,
    or: 'or',
  },
  zh: {
    logIn: '登录',
    tagline: '向数据提问，得到准确的表格和图表。',
    userName: '用户名',
    password: '密码',
    tenant: '租户编号',
    tenantHint: '默认租户请留空。',
    otherTenant: '登录其他租户',
    singleSignOn: '使用单点登录',
    continueWith: (provider) => `使用 ${provider} 登录`,
    or: '或',
  },
});
