"""One function for each request that the server answers."""

import logging
import re

from lsprotocol import types
from pygls.exceptions import JsonRpcException

from ruledsl import editing
from ruledsl.api.offers import Offer
from ruledsl.authoring.formatting import format_text
from ruledsl.diagnostics import RuleError
from ruledsl.editing import Heading, Place
from ruledsl.lsp.server import Server

server = Server()

_Item, _Symbol = types.CompletionItemKind, types.SymbolKind
_ITEM_KINDS = {
    **dict.fromkeys(["function", "formula"], _Item.Function),
    **dict.fromkeys(["row", "level", "choice"], _Item.EnumMember),
    **dict.fromkeys(["block", "change"], _Item.Snippet),
    "column": _Item.Field,
    "table": _Item.Struct,
    "keyword": _Item.Keyword,
    "unit": _Item.Unit,
    "file": _Item.File,
}
_SYMBOL_KINDS = {
    **dict.fromkeys(["ladder", "cases", "modifiers"], _Symbol.Function),
    **dict.fromkeys(["input", "option", "state", "flag"], _Symbol.Property),
    **dict.fromkeys(["add", "replace", "remove", "remove all"], _Symbol.Operator),
    "table": _Symbol.Struct,
    "scale": _Symbol.Enum,
    "action": _Symbol.Method,
    "each": _Symbol.Array,
    "example": _Symbol.Event,
}


def _is_a_fault(record: logging.LogRecord) -> bool:
    """pygls logs a traceback for every failed request, even for a refusal, which is an ordinary answer."""
    return getattr(record.exc_info and record.exc_info[1], "code", None) != types.LSPErrorCodes.RequestFailed.value


logging.getLogger("pygls.protocol.json_rpc").addFilter(_is_a_fault)


def _failure(error: RuleError) -> JsonRpcException:
    line = f"line {error.span.line}: " if error.span else ""
    return JsonRpcException(f"{line}{error.message}; {error.hint}", types.LSPErrorCodes.RequestFailed.value)


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def opened(ls: Server, params: types.DidOpenTextDocumentParams) -> None:
    ls.changed(params.text_document.uri, in_depth=True)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def changed(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    ls.changed(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def saved(ls: Server, params: types.DidSaveTextDocumentParams) -> None:
    ls.changed(params.text_document.uri, in_depth=True)


@server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)
def changed_on_disk(ls: Server, params: types.DidChangeWatchedFilesParams) -> None:
    if not {each.uri for each in params.changes} <= {each.uri for each in ls.workspace.text_documents.values()}:
        ls.changed("")


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def closed(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    ls.text_document_publish_diagnostics(types.PublishDiagnosticsParams(params.text_document.uri, []))
    ls.changed("")


@server.feature(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=[".", '"', "[", "=", "{"]))
def completion(ls: Server, params: types.CompletionParams) -> types.CompletionList:
    """The list is already filtered, by more than its labels. So the editor is told to keep it all, and to ask again."""
    place, choices = editing.complete(*ls.at(params.text_document, params.position))
    if params.context and params.context.trigger_character in ('"', "="):  # It may as well close words, or define.
        choices = [each for each in choices if each.kind in ("row", "level", "choice", "file", "change")]
    document = ls.client_capabilities.text_document
    abilities = document and document.completion and document.completion.completion_item
    has_snippets = bool(abilities and abilities.snippet_support)
    items = [
        types.CompletionItem(
            choice.label,
            kind=_ITEM_KINDS.get(choice.kind, _Item.Variable),
            detail=choice.type,
            documentation=choice.help or None,
            sort_text=f"{rank:04}",
            filter_text=place.text or None,
            insert_text_format=types.InsertTextFormat.Snippet if has_snippets else types.InsertTextFormat.PlainText,
            text_edit=types.TextEdit(ls.range(place), _snippet(choice.offer) if has_snippets else choice.offer.text),
        )
        for rank, choice in enumerate(choices)
    ]
    return types.CompletionList(is_incomplete=True, items=items)


def _snippet(offer: Offer) -> str:
    before, chosen, after = (re.sub(r"([$}\\])", r"\\\1", part) for part in (offer.before, offer.chosen, offer.after))
    return f"{before}${{1:{chosen}}}{after}" if chosen or after else before


@server.feature(types.TEXT_DOCUMENT_HOVER)
def hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    """It is plain text, so that an author's words are never read as Markdown."""
    found = editing.hover(*ls.at(params.text_document, params.position))
    if found is None:
        return None
    parts = [f"{found.name} — {found.type}", found.description, "\n".join(found.rule), found.origin]
    words = types.MarkupContent(types.MarkupKind.PlainText, "\n\n".join(filter(None, parts)))
    return types.Hover(words, ls.range(found.place))


@server.feature(types.TEXT_DOCUMENT_DEFINITION)
def definition(ls: Server, params: types.DefinitionParams) -> types.Location | None:
    analysis, offset = ls.at(params.text_document, params.position)
    place = analysis.definition(offset)
    return place and ls.location(place, params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_REFERENCES)
def references(ls: Server, params: types.ReferenceParams) -> list[types.Location]:
    analysis, offset = ls.at(params.text_document, params.position)
    found = analysis.symbol_at(offset)
    if found is None:
        return []
    left_out = [] if params.context.include_declaration else [*map(analysis.place, found[0].definitions[:1])]
    places = [place for place in analysis.uses(offset, ls.neighbours(analysis)) if place not in left_out]
    return [location for place in places if (location := ls.location(place, params.text_document.uri))]


@server.feature(types.TEXT_DOCUMENT_PREPARE_RENAME)
def prepare_rename(ls: Server, params: types.PrepareRenameParams) -> types.Range:
    try:
        return ls.range(editing.renamable(*ls.at(params.text_document, params.position)))
    except RuleError as error:
        raise _failure(error) from None


@server.feature(types.TEXT_DOCUMENT_RENAME)
def rename(ls: Server, params: types.RenameParams) -> types.WorkspaceEdit:
    analysis, offset = ls.at(params.text_document, params.position)
    try:
        edits = editing.rename(analysis, offset, params.new_name, list(ls.neighbours(analysis)))
    except RuleError as error:
        raise _failure(error) from None
    return ls.workspace_edit(edits, params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
def fixes(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    uri, asked = params.text_document.uri, params.range
    analysis, actions = ls.analysis(uri), []
    for diagnostic in analysis.diagnostics:
        shown = ls.diagnostic(diagnostic, uri)
        is_here = shown.range.start.line <= asked.end.line and asked.start.line <= shown.range.end.line
        if is_here and (edits := analysis.edits(diagnostic)):
            title, edit = diagnostic.edits[0].title, ls.workspace_edit(edits, uri)
            actions.append(types.CodeAction(title, types.CodeActionKind.QuickFix, [shown], True, edit=edit))
    return actions


@server.feature(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def outline(ls: Server, params: types.DocumentSymbolParams) -> list[types.DocumentSymbol]:
    def symbol(heading: Heading) -> types.DocumentSymbol:
        kind, children = _SYMBOL_KINDS.get(heading.kind, _Symbol.Variable), list(map(symbol, heading.children))
        whole, name = ls.range(heading.whole), ls.range(heading.place)
        return types.DocumentSymbol(heading.name, kind, whole, name, heading.description, children=children)

    return list(map(symbol, editing.outline(ls.analysis(params.text_document.uri))))


@server.feature(types.TEXT_DOCUMENT_FORMATTING)
def formatting(ls: Server, params: types.DocumentFormattingParams) -> list[types.TextEdit]:
    """Editors format on every save, so a text that does not parse is left alone. Its messages say why."""
    file = ls.analysis(params.text_document.uri).file
    try:
        text = format_text(file.typed)
    except RuleError:
        return []
    return [types.TextEdit(ls.range(Place(file, 0, len(file.typed))), text)] if text != file.typed else []
