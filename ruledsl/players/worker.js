// Starts Python, and passes each message to session.py. The first message has the archive and the runtime.

const fromBase64 = (text) => fetch(`data:;base64,${text}`);

async function unpack(text, type) {
  const stream = (await fromBase64(text)).body.pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream, { headers: { "Content-Type": type } });
}

async function importPacked(text) {
  const source = await (await unpack(text, "text/javascript")).text();
  return import(`data:text/javascript,${encodeURIComponent(source)}`);
}

// Pyodide fetches its other files from beside itself, so those requests are answered from the packed copies.
async function startPacked(packed) {
  const indexURL = "packed:/";
  const usualFetch = fetch;
  self.fetch = (address) => {
    const name = String(address).slice(indexURL.length);
    return String(address).startsWith(indexURL) ? unpack(packed[name], "application/wasm") : usualFetch(address);
  };
  const [loader, module] = await Promise.all([packed["pyodide.mjs"], packed["pyodide.asm.mjs"]].map(importPacked));
  return loader.loadPyodide({ indexURL, createPyodideModule: module.default });
}

async function startPublished(address) {
  return (await import(`${address}pyodide.mjs`)).loadPyodide({ indexURL: address });
}

async function start({ archive, packed, address }) {
  const pyodide = await (packed ? startPacked(packed) : startPublished(address));
  postMessage({ started: true });
  pyodide.unpackArchive(await (await fromBase64(archive)).arrayBuffer(), "zip", { extractDir: "/page" });
  return pyodide.runPython(`
    import sys
    sys.path.insert(0, "/page")
    from ruledsl.players.session import start
    start("/page")
  `);
}

function fail(reason) {
  postMessage({ failure: String(reason?.message ?? reason).trim().split("\n").at(-1) });
}

// If a download or WebAssembly itself fails, Pyodide only warns, and then waits for ever.
console.warn = (reason) => reason instanceof Error && fail(reason);
onunhandledrejection = (event) => (event.preventDefault(), fail(event.reason));

let session;
onmessage = ({ data }) => {
  if (session) session.then((answer) => postMessage(JSON.parse(answer(JSON.stringify(data))))).catch(fail);
  else (session = start(data)).catch(fail);
};
