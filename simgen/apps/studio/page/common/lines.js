// Following the lines of a program through the edits that have been typed since it was run.

// Beyond this many pairs of changed lines, comparing them would slow the typing.
const MOST_PAIRS = 1e6;

const linesOf = (text) => text.split(/\r\n?|\n/);

function sharedStart(a, b) {
  let count = 0;
  while (count < Math.min(a.length, b.length) && a[count] === b[count]) count += 1;
  return count;
}

function sharedEnd(a, b) {
  let count = 0;
  while (count < Math.min(a.length, b.length) && a.at(-1 - count) === b.at(-1 - count)) count += 1;
  return count;
}

/** 2 for equal lines. For a line that was edited, the share of it that is left, if that is half or more. Otherwise 0. */
function similarity(before, after) {
  if (before === after) return 2;
  const [a, b] = [before.trim(), after.trim()];
  const share = Math.min(1, (sharedStart(a, b) + sharedEnd(a, b)) / Math.min(a.length, b.length));
  return share >= 0.5 ? share : 0;
}

/** The index in `after` of the line that was at each index in `before`: the alignment with the most similarity. */
function aligned(before, after) {
  const found = new Map();
  if (before.length * after.length > MOST_PAIRS) return found;
  const best = Array.from({ length: before.length + 1 }, () => new Float64Array(after.length + 1));
  for (let i = before.length - 1; i >= 0; i--) {
    for (let j = after.length - 1; j >= 0; j--) {
      best[i][j] = Math.max(best[i + 1][j], best[i][j + 1], best[i + 1][j + 1] + similarity(before[i], after[j]));
    }
  }
  for (let i = 0, j = 0; i < before.length && j < after.length; ) {
    if (best[i][j] === best[i + 1][j]) i += 1;
    else if (best[i][j] === best[i][j + 1]) j += 1;
    else found.set(i++, j++);
  }
  return found;
}

/** A function from a line's number in `original` to its number in `edited`. It gives null for one that is gone. */
export function lineMapping(original, edited) {
  const [before, after] = [linesOf(original), linesOf(edited)];
  const head = sharedStart(before, after);
  const tail = sharedEnd(before.slice(head), after.slice(head));
  const changed = aligned(before.slice(head, before.length - tail), after.slice(head, after.length - tail));
  return (line) => {
    if (!line) return null;
    if (line <= head) return line;
    if (line > before.length - tail) return line + after.length - before.length;
    return changed.has(line - 1 - head) ? changed.get(line - 1 - head) + head + 1 : null;
  };
}
