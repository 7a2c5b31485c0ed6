// Python, away from the page's thread. Each message is a request for linreg_sym.site.requests.
import { loadPyodide } from "./runtime/pyodide.mjs";

async function fetched(name) {
  const response = await fetch(new URL(`runtime/${name}.zip`, import.meta.url));
  if (!response.ok) throw new Error(`${name}.zip could not be fetched`);
  return response.arrayBuffer();
}

const started = (async () => {
  const [pyodide, core] = await Promise.all([loadPyodide(), fetched("core")]);
  const install = (bundle) => pyodide.unpackArchive(bundle, "zip", { extractDir: pyodide.pyimport("site").getsitepackages().get(0) });
  install(core);
  return { install, respond: pyodide.pyimport("linreg_sym.site.requests").respond };
})();

self.onmessage = async ({ data: { name, request } }) => {
  try {
    const { install, respond } = await started;
    const attempt = () => {
      self.postMessage({ isWorking: true });
      return JSON.parse(respond(name, JSON.stringify(request)));
    };
    let reply;
    try {
      reply = attempt();
    } catch (error) {
      if (error.type !== "ModuleNotFoundError") throw error;
      self.postMessage({ isLoading: true });
      install(await fetched("rest"));
      reply = attempt();
    }
    self.postMessage({ reply });
  } catch (error) {
    self.postMessage({ failure: String(error) });
  }
};
