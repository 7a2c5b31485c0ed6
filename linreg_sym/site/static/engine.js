// The page's side of the worker: one request at a time, and a fresh worker after one that sticks or fails.
const PATIENCE_SECONDS = { audit: 120, derive: 60 };
const USUAL_PATIENCE_SECONDS = 30;
const LOADING = "Loading the engine…";
const notice = document.querySelector("#engine");

let worker = null;
let queue = Promise.resolve();

function start() {
  worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  notice.textContent = LOADING;
}

function exchange(name, request) {
  return new Promise((resolve) => {
    if (!worker) start();
    let timer;
    const giveUp = (reason) => {
      clearTimeout(timer);
      worker.terminate();
      worker = null;
      notice.textContent = "";
      resolve({ error: `${reason} Your text is kept, and the engine starts afresh with your next change.` });
    };
    worker.onerror = () => giveUp("The engine could not be loaded.");
    worker.onmessage = ({ data }) => {
      clearTimeout(timer);
      notice.textContent = data.isLoading ? LOADING : "";
      if (data.isWorking) {
        const seconds = PATIENCE_SECONDS[name] ?? USUAL_PATIENCE_SECONDS;
        timer = setTimeout(() => giveUp(`This took more than ${seconds} seconds, and was stopped.`), 1000 * seconds);
      } else if (data.failure) {
        console.error(data.failure);
        giveUp("The engine failed on this.");
      } else if (data.reply) {
        keepOffline();
        resolve(data.reply);
      }
    };
    worker.postMessage({ name, request });
  });
}

/** The reply to a request. One that failed has an `error`. */
export function ask(name, request) {
  return (queue = queue.then(() => exchange(name, request)));
}

/** A function that asks with the latest text, however fast it changes, and shows no reply that is out of date. */
export function asker(name, currentRequest, show) {
  let isBusy = false;
  let isStale = false;
  return async () => {
    isStale = true;
    if (isBusy) return;
    isBusy = true;
    let reply;
    while (isStale) {
      isStale = false;
      reply = await ask(name, currentRequest());
    }
    isBusy = false;
    show(reply);
  };
}

let isKept = false;
/** Copy the site for use offline. Pages with an engine wait for its first reply, which the copying would delay. */
export function keepOffline() {
  if (isKept) return;
  isKept = true;
  navigator.serviceWorker?.register(new URL("offline.js", import.meta.url)).catch(console.warn);
}
