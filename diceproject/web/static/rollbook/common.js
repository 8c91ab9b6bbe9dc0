// What several scripts need.

export const byId = (id) => document.getElementById(id);
export const element = (name, properties) => Object.assign(document.createElement(name), properties);

/** A refusal from the server, on one line. */
export const inWords = ({ message, hint }) => `${message} ${hint ?? ""}`;

// A browser may forbid storage, or have no room left in it. What it will not store lasts until the page is left.
function forgiving(storageName) {
  const unstored = new Map();
  return {
    get(key) {
      try {
        return unstored.get(key) ?? window[storageName].getItem(key);
      } catch {
        return null;
      }
    },
    set(key, text) {
      try {
        window[storageName].setItem(key, text);
        unstored.delete(key);
      } catch {
        unstored.set(key, text);
      }
    },
  };
}

export const inBrowser = forgiving("localStorage");
export const inTab = forgiving("sessionStorage");
