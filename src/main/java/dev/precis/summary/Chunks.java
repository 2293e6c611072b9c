package dev.precis.summary;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.List;

/** The text that a model has yet to be shown, handed out in pieces of a size that may change. */
final class Chunks {
  /**
   * Whole tagged messages.
   *
   * @param finished how many passages end in it
   * @param offset how far it reaches into the passage after those
   */
  record Chunk(List<String> pieces, int finished, int offset) {
    String text() {
      return String.join("", pieces);
    }
  }

  /** A passage from an offset on, and the tag that opens it. */
  private record Rest(Passage passage, int offset, String open) {
    Rest(Passage passage, int offset) {
      this(passage, offset, Prompt.openMessage(passage, offset > 0));
    }

    /** The most that it could take, whatever it says. */
    long ceiling() {
      long tags = Tokens.forLength(open.length() + Prompt.CLOSE_MESSAGE.length()) + ROUNDING;
      return tags + Tokens.forLength(passage.text().length() - offset);
    }
  }

  private static final int ROUNDING = 2;

  private static final Ascii BREAK = new Ascii(" \n,");

  private final Deque<Rest> left = new ArrayDeque<>();
  private long ceiling;

  Chunks(List<Passage> passages) {
    for (int i = passages.size() - 1; i >= 0; i--) {
      putFirst(passages.get(i));
    }
  }

  boolean isEmpty() {
    return left.isEmpty();
  }

  boolean endsWith(Chunk chunk) {
    return chunk.finished() == left.size();
  }

  void putFirst(Passage passage) {
    push(new Rest(passage.with(Prompt.inert(passage.text())), 0));
  }

  /** The next chunk within this many tokens. It stays next until it is {@link #shown}. */
  Chunk peek(long tokens) {
    List<String> pieces = new ArrayList<>();
    long taken = 0;
    long unread = ceiling;
    int finished = 0;
    for (Rest rest : left) {
      String body = rest.passage().text();
      int end = body.length();
      // Once all that is left is sure to fit, none of it need be counted.
      if (taken + unread > tokens) {
        long tags = Tokens.atMost(rest.open() + Prompt.CLOSE_MESSAGE) + ROUNDING;
        long room = tokens - taken - tags;
        Tokens.Reach reach = Tokens.reach(body, rest.offset(), room);
        boolean ends = reach.end() == end && room >= 0;
        // A message is split only if it begins in the first half of a chunk.
        if (!ends && (taken > tokens / 2 || reach.end() == rest.offset())) {
          return new Chunk(pieces, finished, rest.offset());
        }
        end = ends ? end : atBreak(body, rest.offset(), reach.end());
        taken += tags + reach.tokens();
        unread -= rest.ceiling();
      }
      Collections.addAll(
          pieces, rest.open(), body.substring(rest.offset(), end), Prompt.CLOSE_MESSAGE);
      if (end < body.length()) {
        return new Chunk(pieces, finished, end);
      }
      finished++;
    }
    return new Chunk(pieces, finished, 0);
  }

  void shown(Chunk chunk) {
    for (int i = 0; i < chunk.finished(); i++) {
      pop();
    }
    if (!left.isEmpty()) {
      push(new Rest(pop().passage(), chunk.offset()));
    }
  }

  private void push(Rest rest) {
    left.addFirst(rest);
    ceiling += rest.ceiling();
  }

  private Rest pop() {
    Rest rest = left.removeFirst();
    ceiling -= rest.ceiling();
    return rest;
  }

  /** Moves a cut back to the end of a line, or else of a word, if one is near. */
  private static int atBreak(String text, int from, int end) {
    int earliest = Math.max(end - 400, (from + end) / 2);
    int word = end;
    for (int cut = end; cut > earliest; cut--) {
      char c = text.charAt(cut - 1);
      if (c == '\n' || c == '。') {
        return cut;
      }
      word = word == end && BREAK.has(c) ? cut : word;
    }
    return word;
  }
}
