"""`ruledsl lsp`, through a real client that asks as VS Code does."""

import asyncio
import json
import re
import subprocess
import sys

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

pytest_lsp = pytest.importorskip("pytest_lsp")
pytestmark = pytest.mark.asyncio(loop_scope="module")

BASE = 'bonus = 2 "Added to it"\naction attack\n  show hit = roll(d6) + bonus > 4\nend\n'


@pytest_lsp.fixture(
    scope="module", config=pytest_lsp.ClientServerConfig(server_command=[sys.executable, "-m", "ruledsl", "lsp"])
)
async def client(lsp_client: pytest_lsp.LanguageClient):
    await lsp_client.initialize_session(types.InitializeParams(pytest_lsp.client_capabilities("visual-studio-code")))
    yield
    await lsp_client.shutdown_session()


class Document:
    """An open file. It counts columns in UTF-16 units, without the server's code."""

    def __init__(self, client, path, text):
        self.client, self.uri, self.text, self.version = client, path.as_uri(), text, 1
        self.name = types.TextDocumentIdentifier(self.uri)
        item = types.TextDocumentItem(self.uri, "ruledsl", 1, text)
        client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def retype(self, text):
        self.text, self.version = text, self.version + 1
        name = types.VersionedTextDocumentIdentifier(self.version, self.uri)
        change = types.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(name, [change]))

    def close(self):
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.name))

    def after(self, words):
        lines = re.split("\r\n|\n", self.text[: self.text.index(words) + len(words)])
        return types.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)

    def offset(self, position):
        lines = re.findall(".*\n|.*", self.text)
        start = lines[position.line].encode("utf-16-le")[: 2 * position.character].decode("utf-16-le")
        return len("".join(lines[: position.line]) + start)

    def at(self, range):
        return self.text[self.offset(range.start) : self.offset(range.end)]

    def edited(self, edits):
        text = self.text
        for edit in sorted(edits, key=lambda each: each.range.start, reverse=True):
            text = text[: self.offset(edit.range.start)] + edit.new_text + text[self.offset(edit.range.end) :]
        return text

    async def messages(self, *codes):
        async with asyncio.timeout(60):
            while self.uri not in (said := self.client.diagnostics) or [d.code for d in said[self.uri]] != [*codes]:
                await asyncio.sleep(0.02)
        return said[self.uri]


@pytest.fixture
def opened(client, tmp_path):
    documents = []

    def open_one(name, text):
        documents.append(Document(client, tmp_path / name, text))
        return documents[-1]

    yield open_one
    for each in documents:
        each.close()


async def test_a_fix_lands_in_place_past_emoji_invisible_signs_and_crlf(client, opened):
    text = 'extends "fudge-factor"\r\n# a\u2028# b\r\nadd to to_hit\r\n'
    text += '  -1 "🎯🔫 e\u0301\u200b" if rnage > 30 m\r\nend\r\n'
    mine = opened("my guns.rules", text)
    (message,) = await mine.messages("unknown-name")
    assert mine.at(message.range) == "rnage"
    asked = types.CodeActionParams(mine.name, message.range, types.CodeActionContext([message]))
    (fix,) = await client.text_document_code_action_async(asked)
    assert mine.edited(fix.edit.changes[mine.uri]) == text.replace("rnage", "range")


async def test_rapid_edits_end_with_the_answer_to_the_last(client, opened):
    mine = opened("mine.rules", "")
    whole = 'extends "fudge-factor"\nreplace burst_bonus = weapon.ra'
    for length in range(len(whole) + 1):
        mine.retype(whole[:length])
    found = await client.text_document_completion_async(types.CompletionParams(mine.name, mine.after("weapon.ra")))
    assert mine.edited([found.items[0].text_edit]) == f"{whole}te"
    await mine.messages("unknown-column")
    mine.retype(f"{whole}te")
    await mine.messages()


async def test_a_broken_parent_and_its_unsaved_cure(client, opened, tmp_path):
    (tmp_path / "base.rules").write_text(BASE + "broken = (1\n")
    mine = opened("mine.rules", '# Mine\nextends "base.rules"\nreplace bonus = 3\n')
    (message,) = await mine.messages("unclosed-bracket")
    assert mine.at(message.range) == 'extends "base.rules"'
    assert message.related_information[0].location.uri == (tmp_path / "base.rules").as_uri()
    hover = await client.text_document_hover_async(types.HoverParams(mine.name, mine.after("replace bo")))
    assert "Added to it" in hover.contents.value
    base = opened("base.rules", "\n" + BASE)
    await mine.messages()
    place = await client.text_document_definition_async(types.DefinitionParams(mine.name, mine.after("replace bo")))
    assert (place.uri, place.range.start.line, base.at(place.range)) == (base.uri, 1, "bonus")


async def test_rename_and_references_reach_a_house_rule_that_is_not_open(client, opened, tmp_path):
    (tmp_path / "base.rules").write_text(BASE)
    (tmp_path / "child.rules").write_text('extends "base.rules"\nreplace bonus = 3\n')
    (tmp_path / "stranger.rules").write_text("bonus = 1\n")
    base = opened("base.rules", BASE)
    edit = await client.text_document_rename_async(types.RenameParams(base.name, base.after("bon"), "edge"))
    assert base.edited(edit.changes[base.uri]) == BASE.replace("bonus", "edge")
    assert set(edit.changes) == {base.uri, (tmp_path / "child.rules").as_uri()}
    asked = types.ReferenceParams(types.ReferenceContext(False), base.name, base.after("bon"))
    assert [each.range.start.line for each in await client.text_document_references_async(asked)] == [2, 1]
    with pytest.raises(JsonRpcException, match="pick another name"):
        await client.text_document_rename_async(types.RenameParams(base.name, base.after("bon"), "hit"))


async def test_outline_and_formatting(client, opened):
    mine = opened("mine.rules", BASE.replace("  ", "").replace("\n", "\r\n"))
    bonus, attack = await client.text_document_document_symbol_async(types.DocumentSymbolParams(mine.name))
    assert (bonus.detail, attack.range.end.line, attack.children[0].name) == ("Added to it", 3, "hit")
    asked = types.DocumentFormattingParams(mine.name, types.FormattingOptions(2, True))
    assert mine.edited(await client.text_document_formatting_async(asked)) == BASE.replace("\n", "\r\n")


async def test_findings_follow_the_quick_messages(opened):
    mine = opened(
        "mine.rules", "input size: whole, at least 0, at most 9\naction go\n  show part = 1 / (size - 7)\nend"
    )
    (finding,) = await mine.messages("division-by-zero")
    assert "size=7" in finding.message


async def test_a_refused_rename_is_logged_as_no_fault(tmp_path):
    document = {"uri": (tmp_path / "mine.rules").as_uri(), "languageId": "ruledsl", "version": 1, "text": BASE}
    asked = {"textDocument": {"uri": document["uri"]}, "position": {"line": 0, "character": 1}, "newName": "hit"}
    messages = [
        {"id": 1, "method": "initialize", "params": {"capabilities": {}}},
        {"method": "textDocument/didOpen", "params": {"textDocument": document}},
        {"id": 2, "method": "textDocument/rename", "params": asked},
    ]
    texts = (json.dumps({"jsonrpc": "2.0", **message}) for message in messages)
    sent = "".join(f"Content-Length: {len(text)}\r\n\r\n{text}" for text in texts).encode()
    done = subprocess.run([sys.executable, "-m", "ruledsl", "lsp"], input=sent, capture_output=True, timeout=60)
    assert b"pick another name" in done.stdout
    assert done.stderr == b""
