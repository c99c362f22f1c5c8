// What outlasts a reload.

const readFrom = (storage) => (key, otherwise) => JSON.parse(storage.getItem(key)) ?? otherwise;

const writeTo = (storage) => (key, value) =>
  value === undefined ? storage.removeItem(key) : storage.setItem(key, JSON.stringify(value));

// The tab's own, so that two tabs can work on two seams.
export const [recall, remember] = [readFrom(sessionStorage), writeTo(sessionStorage)];

// The device's, which outlasts the tab too.
export const [kept, keep] = [readFrom(localStorage), writeTo(localStorage)];

export const givenKey = () => recall("key") ?? kept("key", "");

export function useKey(key, onDevice = false) {
  remember("key", key);
  keep("key", onDevice ? key : undefined);
}
