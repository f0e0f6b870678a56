// A scene program, with its line numbers.
import * as cm from "../vendor/codemirror.js";
import { html, useLayoutEffect, useRef } from "../vendor/preact.js";

const markLines = cm.StateEffect.define();
const marks = cm.StateField.define({
  create: () => cm.Decoration.none,
  update: (before, change) => change.effects.find((each) => each.is(markLines))?.value ?? before.map(change.changes),
  provide: (field) => cm.EditorView.decorations.from(field),
});

/**
 * With no `onChange` it is only for reading. `faulty` lines are tinted, and `line` is marked.
 * It is scrolled to whenever the `choice` changes.
 */
export function Editor({ text, faulty = [], line, choice, onChange, onRun }) {
  const [parent, view, latest] = [useRef(), useRef(), useRef()];
  latest.current = { onChange, onRun };
  useLayoutEffect(() => {
    const run = { key: "Mod-Enter", run: () => (latest.current.onRun?.(), true) };
    const extensions = [
      cm.lineNumbers(),
      cm.history(),
      cm.pythonLanguage,
      cm.indentUnit.of("    "),
      cm.syntaxHighlighting(cm.defaultHighlightStyle),
      cm.keymap.of([run, cm.indentWithTab, ...cm.defaultKeymap, ...cm.historyKeymap]),
      cm.EditorState.readOnly.of(!onChange),
      cm.EditorView.lineWrapping,
      cm.EditorView.contentAttributes.of({ "aria-label": "Scene code" }),
      cm.EditorView.updateListener.of((news) => news.docChanged && latest.current.onChange?.(news.state.doc.toString())),
      marks,
    ];
    view.current = new cm.EditorView({ doc: text, extensions, parent: parent.current });
    return () => view.current.destroy();
  }, []);
  useLayoutEffect(() => {
    const { doc } = view.current.state;
    if (doc.toString() !== text) view.current.dispatch({ changes: { from: 0, to: doc.length, insert: text } });
  }, [text]);
  useLayoutEffect(() => {
    const { doc } = view.current.state;
    const known = [...new Set([...faulty, line])].filter((each) => each >= 1 && each <= doc.lines);
    const marked = known.map((each) => cm.Decoration.line({ class: each === line ? "chosen" : "faulty" }).range(doc.line(each).from));
    view.current.dispatch({ effects: markLines.of(cm.Decoration.set(marked, true)) });
  }, [text, String(faulty), line]);
  useLayoutEffect(() => {
    const { doc } = view.current.state;
    if (line >= 1 && line <= doc.lines) view.current.dispatch({ effects: cm.EditorView.scrollIntoView(doc.line(line).from, { y: "center" }) });
  }, [choice]);
  return html`<div class="editor" ref=${parent} />`;
}
