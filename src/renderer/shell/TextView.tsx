import { createScanner } from 'jsonc-parser';
import { memo, useEffect, useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { editText } from '../../core/models';
import type { Problem } from '../../core/problem';
import { useDocument } from '../state/document';
import { chooseInput } from '../state/files';
import { applyTextDraft, discardTextDraft, startTypingStep, setTextDraft, useTextDraft } from '../state/text-draft';
import { Button } from '../ui/controls';
import { execInField } from '../ui/focus';
import './text.css';

const LINE_HEIGHT = 18;
const MOST_COLOURED = 50_000;

/** A text area turns every line end into a newline. */
const withNewlines = (text: string): string => text.replace(/\r\n?/g, '\n');

const Coloured = memo(function Coloured({ text }: { text: string }) {
  if (text.length > MOST_COLOURED) return text;
  const scanner = createScanner(text);
  const parts: ReactNode[] = [];
  while (scanner.getPosition() < text.length) {
    scanner.scan();
    const from = scanner.getTokenOffset();
    const to = scanner.getPosition();
    const token = text.slice(from, to);
    const isValue = /^["\w-]/.test(token) && !/^\s*:/.test(text.slice(to, to + 20));
    const kind = token.startsWith('/') ? 'comment' : isValue && (token.startsWith('"') ? 'string' : 'number');
    parts.push(
      kind ? (
        <span key={from} className={kind}>
          {token}
        </span>
      ) : (
        token
      ),
    );
  }
  return parts;
});

function keepIndent(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key !== 'Enter' || event.ctrlKey || event.metaKey || event.nativeEvent.isComposing) return;
  const { value, selectionStart } = event.currentTarget;
  const before = value.slice(0, selectionStart);
  event.preventDefault();
  execInField('insertText', `\n${/^[ \t]*/.exec(before.slice(before.lastIndexOf('\n') + 1))?.[0] ?? ''}`);
}

function ProblemLine({ problem, onFind }: { problem: Problem; onFind: () => void }) {
  const { path, line, message } = problem;
  const useFile = (name: string): void => setTextDraft(editText(useTextDraft.getState().text ?? '', path, name));
  return (
    <p className="remark error" role="alert">
      {line !== undefined && (
        <Button className="link" onClick={onFind}>
          Line {line}:
        </Button>
      )}{' '}
      {path && `${path}: `}
      {message}{' '}
      {message.includes('not opened with the experiment') && (
        <Button className="link" onClick={() => chooseInput(useFile)}>
          Choose the file…
        </Button>
      )}
    </p>
  );
}

export function TextView() {
  const accepted = useDocument((state) => state.text);
  const typed = useTextDraft();
  const text = withNewlines(typed.text ?? accepted);
  const lines = text.split('\n');
  const scroller = useRef<HTMLDivElement>(null);
  const area = useRef<HTMLTextAreaElement>(null);
  // The text area's own undo reaches from `last` back to `first`, unless something else has changed the text.
  const [typing, setTyping] = useState<{ first: string; last: string }>();
  const first = typing?.last === text ? typing.first : undefined;

  const reveal = (line: number): void => {
    const box = scroller.current;
    const top = line * LINE_HEIGHT;
    if (box && (top < box.scrollTop + LINE_HEIGHT || top > box.scrollTop + box.clientHeight - LINE_HEIGHT))
      box.scrollTop = top - box.clientHeight / 2;
  };
  const find = ({ line = 1, column = 1 }: Problem): void => {
    const offset = lines.slice(0, line - 1).reduce((sum, { length }) => sum + length + 1, column - 1);
    area.current?.setSelectionRange(offset, offset);
    area.current?.focus({ preventScroll: true });
    reveal(line);
  };
  // The problems take room from the text, and must not cover the line that is being typed.
  const wrong = typed.problems.length > 0;
  useEffect(() => {
    const field = area.current;
    if (wrong && field?.matches(':focus')) reveal(field.value.slice(0, field.selectionStart).split('\n').length);
  }, [wrong]);
  // An edit that is made elsewhere is scrolled into view.
  useEffect(
    () =>
      useDocument.subscribe((now, before) => {
        if (now.text === before.text || useTextDraft.getState().text !== undefined) return;
        const old = now.opening === before.opening ? before.text.split('\n') : [];
        reveal(now.text.split('\n').findIndex((line, i) => line !== old[i]) + 1);
      }),
    [],
  );

  return (
    <div className="text-view">
      <div className="sheet" ref={scroller} style={{ lineHeight: `${LINE_HEIGHT}px` }} tabIndex={-1}>
        <div className="page">
          {typed.problems.map(
            ({ line }, i) =>
              line && <div key={i} className="wrong" style={{ top: (line - 1) * LINE_HEIGHT, height: LINE_HEIGHT }} />,
          )}
          <pre className="numbers" aria-hidden>
            {lines.map((_, i) => i + 1).join('\n')}
          </pre>
          <pre className="words" aria-hidden>
            <Coloured text={text} />{' '}
          </pre>
          <textarea
            ref={area}
            aria-label="Text of the experiment"
            aria-invalid={wrong}
            data-draft={first === undefined ? 'none' : first === text ? 'undone' : 'typed'}
            wrap="off"
            value={text}
            onChange={({ target: { value } }) => {
              if (first === undefined) startTypingStep();
              setTyping({ first: first ?? text, last: value });
              setTextDraft(accepted.includes('\r\n') ? value.replaceAll('\n', '\r\n') : value);
            }}
            onKeyDown={keepIndent}
            // Text that is still wrong can only be undone here.
            onBlur={() => applyTextDraft() && setTyping(undefined)}
          />
        </div>
      </div>
      {wrong && (
        <div className="problems">
          <div>
            {typed.problems.slice(0, 3).map((problem, i) => (
              <ProblemLine key={i} problem={problem} onFind={() => find(problem)} />
            ))}
            <p className="remark muted">
              {typed.over === accepted
                ? 'The last valid text is still running.'
                : 'The experiment has been edited since. Mending this text replaces those edits.'}
            </p>
          </div>
          <Button onClick={discardTextDraft}>Discard the typing</Button>
        </div>
      )}
    </div>
  );
}
