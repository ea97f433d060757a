// Numbers, times and bytes, as a person reads them.

const NOTHING = '–';
const plain = new Intl.NumberFormat('en', {maximumFractionDigits: 1});
const compact = new Intl.NumberFormat('en', {notation: 'compact', maximumFractionDigits: 1});

export const number = (value) => (value === null || value === undefined ? NOTHING : plain.format(value));

export const rate = (value) => number(value >= 100 ? Math.round(value) : value);

export const brief = (value) => compact.format(value);

export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;

function scaled(value, units) {
  const [size, unit] = units.find(([each]) => value >= 2 * each) ?? units.at(-1);
  return `${number(value < 10 * size ? value / size : Math.round(value / size))} ${unit}`;
}

export const duration = (ms) =>
  (ms === null ? NOTHING : scaled(ms, [[86400e3, 'd'], [3600e3, 'h'], [60e3, 'min'], [1e3, 's']]));

export const size = (bytes) => scaled(bytes, [[2 ** 30, 'GiB'], [2 ** 20, 'MiB'], [2 ** 10, 'KiB'], [1, 'B']]);

// The API gives bytes as a string if they are text, and otherwise as {base64}.
export const bytesOf = (value) =>
  (typeof value === 'string' ? new TextEncoder().encode(value)
    : Uint8Array.from(atob(value.base64), (character) => character.charCodeAt(0)));

export const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0'));

export function textOf(value) {
  if (Array.isArray(value)) return value.map(textOf).join('\n');
  return typeof value === 'object' ? `0x${hex(bytesOf(value)).join('')}` : String(value);
}

export function putTime({PutDate: date, PutTime: time}) {
  const parts = `${textOf(date)}${textOf(time)}`.match(/^(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)/);
  return parts === null ? NOTHING : `${parts.slice(1, 4).join('-')} ${parts.slice(4).join(':')}`;
}
