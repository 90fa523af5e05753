// Part of each element that calls a route of our own.
function post(data, route, body, { headers, signal } = {}) {
  return fetch(route, { method: "POST", body, signal, headers: { "Unseen-Token": data.token, ...headers } });
}
