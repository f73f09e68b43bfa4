// The part of CodeMirror that the team's page uses. `make editor` bundles it as static/vendor/codemirror.js.

import { indentWithTab } from "@codemirror/commands";
import { python } from "@codemirror/lang-python";
import { HighlightStyle, indentUnit, syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { keymap } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { basicSetup, EditorView } from "codemirror";

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null], class: "code-keyword" },
  { tag: tags.string, class: "code-string" },
  { tag: tags.number, class: "code-number" },
  { tag: tags.comment, class: "code-comment" },
  { tag: tags.definition(tags.variableName), class: "code-definition" },
]);

const theme = {
  "&": { color: "var(--ink)" },
  "&.cm-focused": { outline: "2px solid var(--accent)" },
  ".cm-gutters": { background: "var(--wash)", color: "var(--quiet)", border: "0" },
  ".cm-activeLine": { background: "color-mix(in srgb, var(--line) 25%, transparent)" },
  ".cm-activeLineGutter": { background: "var(--line)", color: "var(--ink)" },
  ".cm-cursor": { borderLeftColor: "var(--ink)" },
  ".cm-selectionBackground": { background: "color-mix(in srgb, var(--ahead) 40%, transparent) !important" },
  ".cm-tooltip, .cm-panels": { background: "var(--surface)", color: "var(--ink)" },
};

/** Makes an editor of Python in `parent`. static/vendor/codemirror.d.ts describes the arguments and the result. */
export function pythonEditor({ parent, text, label, nonce, onChange }) {
  const view = new EditorView({
    parent,
    doc: text,
    extensions: [
      basicSetup,
      keymap.of([indentWithTab]),
      python(),
      indentUnit.of("    "),
      lintGutter(),
      syntaxHighlighting(colours),
      EditorView.theme(theme),
      EditorView.cspNonce.of(nonce),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.updateListener.of((update) => update.docChanged && onChange(update.state.doc.toString())),
    ],
  });
  const lineAt = (number) => view.state.doc.line(Math.min(Math.max(number, 1), view.state.doc.lines));
  return {
    replace(text) {
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } });
    },
    markErrors(errors) {
      const marks = errors.map(({ line, message }) => {
        const { from, to } = lineAt(line);
        return { from, to, severity: "error", message };
      });
      view.dispatch(setDiagnostics(view.state, marks));
    },
    goTo(line) {
      view.dispatch({ selection: { anchor: lineAt(line).to }, scrollIntoView: true });
      view.focus();
    },
  };
}
