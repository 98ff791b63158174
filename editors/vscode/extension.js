// Starts `ruledsl lsp`, which does all the work.
const { commands, window, workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

async function start(watcher) {
  const command = workspace.getConfiguration("ruledsl").get("path");
  client = new LanguageClient(
    "ruledsl",
    { command, args: ["lsp"] },
    {
      documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "ruledsl" })),
      synchronize: { fileEvents: watcher },
    },
  );
  try {
    await client.start();
  } catch {
    const message = `"${command} lsp" did not start. Install ruledsl with its lsp extra, and set ruledsl.path to it.`;
    window
      .showErrorMessage(message, "Open the setting")
      .then((picked) => picked && commands.executeCommand("workbench.action.openSettings", "ruledsl.path"));
  }
}

async function stop() {
  if (client?.isRunning()) await client.stop();
}

exports.activate = (context) => {
  const watcher = workspace.createFileSystemWatcher("**/*.{rules,csv,tsv,xlsx,xlsm,ods}");
  const restart = (change) => change.affectsConfiguration("ruledsl.path") && stop().then(() => start(watcher));
  context.subscriptions.push(watcher, workspace.onDidChangeConfiguration(restart));
  return start(watcher);
};
exports.deactivate = stop;
