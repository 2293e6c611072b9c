package dev.precis.summary;

import static dev.precis.summary.Ascii.at;
import static dev.precis.summary.Ascii.isDigit;
import static dev.precis.summary.Ascii.isLower;
import static dev.precis.summary.Ascii.isUpper;

import java.util.function.BiConsumer;

/** Finds, in one pass, the words that could not be guessed again once they are forgotten. */
final class Identifiers {
  private static final int LONGEST = 200;
  private static final int LONGEST_URL = 500;
  private static final Ascii LOWER = new Ascii(Ascii.LOWER);
  private static final Ascii PLAIN = new Ascii(Ascii.LOWER + " \t\r\n!$%&'()*,;<=>?[]^`{|}");
  private static final Ascii STARTS = Ascii.alphanumericAnd("_/~#.");
  private static final Ascii INNER = Ascii.alphanumericAnd("_-./@+~");
  private static final Ascii TRAILING = new Ascii(".-+~@:,;!?*\\");
  private static final Ascii ENDS_URL = new Ascii(" \t\r\n\"'`<>\\()[]{}|");
  private static final Ascii ESCAPED = new Ascii("nrt");

  private Identifiers() {}

  static void scan(String text, BiConsumer<String, Shape> found) {
    int next = 0;
    while ((next = nextNotable(text, next)) < text.length()) {
      char c = text.charAt(next);
      if (c == '\\') {
        char escaped = at(text, next + 1);
        next += escaped == 'u' ? 6 : ESCAPED.has(escaped) || escaped == '\\' ? 2 : 1;
      } else if (STARTS.has(c) || isSpacedLetter(c)) {
        next = word(text, next, found);
      } else {
        next++;
      }
    }
  }

  /** Passes over words of small letters alone, which most are, without stopping at each. */
  private static int nextNotable(String text, int from) {
    int notable = PLAIN.skip(text, from);
    return notable < text.length() ? LOWER.skipBack(text, notable, from) : notable;
  }

  /** The shape of a word that an earlier scan found. */
  static Shape shapeOf(String word) {
    Shape shape = Shape.of(word, 0, word.length());
    return shape == null ? Shape.WEAK : shape;
  }

  private static int word(String text, int from, BiConsumer<String, Shape> found) {
    int plain = from;
    while (isLower(at(text, plain + 1))) {
      plain++;
    }
    if (at(text, plain + 1) == ' ' && text.charAt(from) >= 'A' && text.charAt(from) != '_') {
      return plain + 1;
    }
    int end = end(text, from);
    int to = end;
    while (to > from && TRAILING.has(text.charAt(to - 1))) {
      to--;
    }
    boolean closingTag = at(text, from - 1) == '<' && text.charAt(from) == '/';
    if (closingTag
        || to - from < 3
        || to - from > (at(text, from) == 'h' ? LONGEST_URL : LONGEST)) {
      return end;
    }
    Shape shape = Shape.of(text, from, to);
    if (shape != null) {
      found.accept(text.substring(from, to), shape);
    } else if (isQuotedValue(text, from, to)) {
      found.accept(text.substring(from, to), Shape.WEAK);
    }
    return end;
  }

  private static int end(String text, int start) {
    boolean windows = at(text, start + 1) == ':' && at(text, start + 2) == '\\';
    windows &= isUpper(text.charAt(start));
    boolean urn = text.startsWith("arn:", start) || text.startsWith("urn:", start);
    boolean inPath = false;
    int end = start + 1;
    while (true) {
      end = INNER.skip(text, end);
      char c = at(text, end);
      char before = text.charAt(end - 1);
      if (c == ':' && text.startsWith("//", end + 1)) {
        return endOfUrl(text, end);
      }
      // Scripts without spaces run into the word beside them, so they count only within a path.
      inPath = c >= 0x2E80 && Character.isLetter(c) && (before == '/' || inPath);
      boolean joins =
          c == ':'
              ? windows || urn || (isDigit(before) && isDigit(at(text, end + 1)))
              : (c == '\\' && windows) || inPath || isSpacedLetter(c);
      if (!joins) {
        return end;
      }
      end++;
    }
  }

  private static int endOfUrl(String text, int from) {
    int end = from;
    for (char c = at(text, end); c > ' ' && c < 0x7F && !ENDS_URL.has(c); c = at(text, end)) {
      end++;
    }
    return end;
  }

  private static boolean isSpacedLetter(char c) {
    return c >= 0xC0 && c < 0x0590 && Character.isLetter(c);
  }

  private static boolean isQuotedValue(String text, int from, int to) {
    return at(text, from - 1) == '"' && at(text, to) == '"' && at(text, to + 1) != ':';
  }
}
