package dev.precis.summary;

/** A set of ASCII characters, for scanners that must cost one array read a character. */
final class Ascii {
  static final String LOWER = "abcdefghijklmnopqrstuvwxyz";

  private static final String ALPHANUMERIC = LOWER + "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";

  private final boolean[] members = new boolean[128];

  Ascii(String characters) {
    characters.chars().forEach(c -> members[c] = true);
  }

  static Ascii alphanumericAnd(String others) {
    return new Ascii(ALPHANUMERIC + others);
  }

  static boolean isDigit(char c) {
    return c >= '0' && c <= '9';
  }

  static boolean isLower(char c) {
    return c >= 'a' && c <= 'z';
  }

  static boolean isUpper(char c) {
    return c >= 'A' && c <= 'Z';
  }

  /** The character at an index, or a line break beyond either end. */
  static char at(String text, int index) {
    return index >= 0 && index < text.length() ? text.charAt(index) : '\n';
  }

  boolean has(char c) {
    return c < 128 && members[c];
  }

  /** Where the run of members that starts at {@code from} ends. */
  int skip(String text, int from) {
    int end = from;
    while (end < text.length() && has(text.charAt(end))) {
      end++;
    }
    return end;
  }

  /**
   * Where the run of members that ends at {@code to} starts, going no further back than a limit.
   */
  int skipBack(String text, int to, int limit) {
    int start = Math.max(to, limit);
    while (start > limit && has(text.charAt(start - 1))) {
      start--;
    }
    return start;
  }

  /** Where the next member is, looking no further than {@code limit}. */
  int seek(String text, int from, int limit) {
    int last = Math.min(limit, text.length());
    int end = from;
    while (end < last && !has(text.charAt(end))) {
      end++;
    }
    return end;
  }
}
