// The view and its filters live after the `#`, so Back, reload and a pasted link work.

export function currentAddress() {
  const [view, ...query] = location.hash.slice(1).split("?");
  return { view: view || "overview", query: new URLSearchParams(query.join("?")) };
}

/**
 * @param {string} view
 * @param {Record<string, string | number | null | undefined>} filters
 */
export function addressOf(view, filters = {}) {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(filters)) {
    if (value !== null && value !== undefined) query.set(name, String(value));
  }
  return query.size ? `#${view}?${query}` : `#${view}`;
}

/**
 * The current address, with some filters changed.
 * @param {Record<string, string | number | null>} changes
 */
export function addressWith(changes) {
  const { view, query } = currentAddress();
  return addressOf(view, { ...Object.fromEntries(query), ...changes });
}

/**
 * It draws at once, so that a key pressed right after meets the new view.
 * @param {string} address
 * @param {boolean} replaces whether Back should skip the address that it leaves
 */
export function go(address, replaces = false) {
  // In a notebook's frame, a bare `#…` would be read against the notebook's own address.
  const url = location.href.split("#")[0] + address;
  if (replaces) location.replace(url);
  else location.assign(url);
  dispatchEvent(new HashChangeEvent("hashchange"));
}
