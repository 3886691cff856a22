export const mysqlBarrier = 'LIMIT 18446744073709551615';
