"""The lines that the docs give for Neovim, run in Neovim, and the files of the extension for VS Code."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT

from ruledsl.syntax.lines import KEYWORDS

VS_CODE = ROOT / "editors" / "vscode"
# It waits for the message, asks for its fix and makes it, and then waits for the message to go.
SESSION = """
assert(vim.wait(60000, function() return #vim.diagnostic.get(0) == 1 end))
local message = vim.diagnostic.get(0)[1]
vim.api.nvim_win_set_cursor(0, { message.lnum + 1, message.col })
local asked = vim.lsp.util.make_range_params(0, "utf-16")
asked.context = { diagnostics = {} }
for _, answer in pairs(vim.lsp.buf_request_sync(0, "textDocument/codeAction", asked, 60000)) do
  vim.lsp.util.apply_workspace_edit(answer.result[1].edit, "utf-16")
end
assert(vim.wait(60000, function() return #vim.diagnostic.get(0) == 0 end))
vim.cmd("write")
"""


@pytest.mark.skipif(not shutil.which("nvim"), reason="Neovim is not installed")
def test_neovim_mends_a_misspelling(tmp_path):
    text = 'extends "fudge-factor"\r\nadd to to_hit\r\n  -1 "🎯 Far" if rnage > 30 m\r\nend\r\n'
    (tmp_path / "mine.rules").write_bytes(text.encode())
    (tmp_path / "init.lua").write_text(re.search(r"(?s)```lua\n(.*?)```", (ROOT / "docs/editors.md").read_text())[1])
    (tmp_path / "session.lua").write_text(SESSION)
    homes = {f"XDG_{kind}_HOME": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
    env = os.environ | homes | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    words = ["nvim", "--headless", "-n", "-u", "init.lua", "mine.rules", "+luafile session.lua", "+qall!"]
    done = subprocess.run(words, cwd=tmp_path, env=env, stdin=subprocess.DEVNULL, capture_output=True, timeout=200)
    assert (tmp_path / "mine.rules").read_bytes().decode() == text.replace("rnage", "range"), done.stderr


def test_the_extension_colours_every_word_that_starts_a_line():
    language = json.loads((VS_CODE / "package.json").read_text())["contributes"]["grammars"][0]
    patterns = json.loads((VS_CODE / language["path"]).read_text())["patterns"]
    (keyword,) = [each["match"] for each in patterns if each.get("name", "").startswith("keyword")]
    assert [word for word in KEYWORDS if not re.fullmatch(keyword, word)] == []
    assert not re.search(keyword, "scale = gun.action")
