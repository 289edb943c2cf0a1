// Keeps a page up to date. Without this script, everything works after a reload.

const POLL_MILLISECONDS = 1500;

/** What the server last sent for each live part, by its id. */
const sent = new Map(
  [...document.querySelectorAll("[data-live]")].map((part) => [part.id, part.innerHTML]),
);

/**
 * Shows times in the reader's own zone.
 * @param {ParentNode} part
 */
function localise(part) {
  for (const time of part.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString("en-GB", {
      year: "numeric",
      month: "short",
      day: "numeric",
      hour: "2-digit",
      minute: "2-digit",
      timeZoneName: "short",
    });
  }
}

/**
 * Replaces a part's content, and leaves the keyboard's focus and each table where they were.
 * @param {Element} part
 * @param {Element} fresh
 */
function replace(part, fresh) {
  const stops = () => [...part.querySelectorAll("a, button, [tabindex]")];
  const focused = stops().find((one) => one === document.activeElement);
  const index = focused ? stops().indexOf(focused) : -1;
  const link = focused?.getAttribute("href");
  const scrolled = [...part.querySelectorAll(".scroller")].map((one) => [
    one.scrollLeft,
    one.scrollTop,
  ]);
  sent.set(part.id, fresh.innerHTML);
  part.replaceChildren(...fresh.childNodes);
  localise(part);
  part
    .querySelectorAll(".scroller")
    .forEach((one, at) => one.scrollTo(scrolled[at]?.[0] ?? 0, scrolled[at]?.[1] ?? 0));
  const again = stops().find((one) => link && one.getAttribute("href") === link) ?? stops()[index];
  if (again instanceof HTMLElement) again.focus({ preventScroll: true });
}

async function refresh() {
  const answer = await fetch(location.pathname + location.search);
  if (!answer.ok) return;
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  const state = (/** @type {Document} */ of) =>
    of.querySelector("[data-reloads]")?.getAttribute("data-reloads");
  if (state(page) !== state(document)) return location.reload();
  for (const part of document.querySelectorAll("[data-live]")) {
    const fresh = page.getElementById(part.id);
    if (fresh && fresh.innerHTML !== sent.get(part.id)) replace(part, fresh);
  }
}

async function poll() {
  // The server may be restarting. The next try will find it.
  if (!document.hidden) await refresh().catch(() => {});
  setTimeout(poll, POLL_MILLISECONDS);
}

document.addEventListener("submit", (event) => {
  const warning = event.target instanceof HTMLFormElement && event.target.dataset.confirm;
  if (warning && !confirm(`${warning} Go on?`)) event.preventDefault();
});
localise(document);
if (document.querySelector("[data-polls]")) setTimeout(poll, POLL_MILLISECONDS / 2);
