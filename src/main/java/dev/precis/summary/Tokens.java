package dev.precis.summary;

import static dev.precis.summary.Ascii.at;
import static dev.precis.summary.Ascii.isDigit;
import static dev.precis.summary.Ascii.isLower;
import static dev.precis.summary.Ascii.isUpper;

/**
 * Bounds on what an unknown tokenizer counts. The policy's estimate is a mean, and base64 or JSON
 * takes two or three times that, so it can neither size a request nor show that text was dropped.
 */
final class Tokens {
  private static final Ascii CONSONANT = new Ascii("bcdfghjklmnpqrstvwxz");

  private static final int DEAREST_CENTITOKENS = 250;

  /** Words seldom have three consonants in a row; random letters mostly do. */
  private static final int CLUSTER_CENTITOKENS = 74;

  /**
   * What each ASCII character costs after each other one, since this is asked of every character.
   */
  private static final short[] PAIRS = new short[128 * 128];

  static {
    for (int pair = 0; pair < PAIRS.length; pair++) {
      PAIRS[pair] = (short) centitokens((char) (pair >> 7), (char) (pair & 127));
    }
  }

  private Tokens() {}

  /** Where a stretch of text ends, and the most that it takes. */
  record Reach(int end, long tokens) {}

  /** The most that {@link #atMost} gives for any text of this length. */
  static long forLength(long length) {
    return (length * DEAREST_CENTITOKENS + 99) / 100;
  }

  static long atMost(String text) {
    return reach(text, 0, Long.MAX_VALUE / 100).tokens();
  }

  /** How far from an index the text stays within this many tokens, ending on a code point. */
  static Reach reach(String text, int from, long tokens) {
    long taken = 0;
    int consonants = 0;
    char before = '\n';
    int end = from;
    for (; end < text.length(); end++) {
      char c = text.charAt(end);
      consonants = (consonants << 1 | (CONSONANT.has(c) ? 1 : 0)) & 7;
      int cost = (c | before) < 128 ? PAIRS[before << 7 | c] : centitokens(before, c);
      cost += (consonants + 1) / 8 * CLUSTER_CENTITOKENS;
      if (taken + cost > tokens * 100) {
        break;
      }
      taken += cost;
      before = c;
    }
    return new Reach(
        end > from && Character.isLowSurrogate(at(text, end)) ? end - 1 : end, (taken + 99) / 100);
  }

  /** Whether a count is below what any tokenizer would give. */
  static boolean tooFew(long tokens, String text) {
    return tokens < text.length() / 6 && tokens < atLeast(text);
  }

  /** Almost every word takes a token, and a script without spaces one for every few characters. */
  private static long atLeast(String text) {
    long thirds = 0;
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      char before = at(text, i - 1);
      if (c >= 0x0E00 && Character.isLetter(c)) {
        thirds++;
      } else if (isDigit(c)
          ? !isDigit(before)
          : Character.isLetter(c) && !Character.isLetter(before)) {
        thirds += 3;
      }
    }
    return thirds * 3 / 10;
  }

  private static int centitokens(char before, char c) {
    if (isLower(c)) {
      return isLower(before) ? 26 : isDigit(before) ? 100 : 60;
    } else if (isUpper(c)) {
      return isUpper(before) ? 70 : 110;
    } else if (c == ' ') {
      return 25;
    } else if (isDigit(c) && before == ' ') {
      // The space cannot join a number as it joins a word.
      return 175;
    } else if (c < 0x80) {
      return c == before && c > ' ' && !isDigit(c) ? 50 : 100;
    } else if (c >= 0x0400 && c < 0x0460) {
      return 80;
    } else if (c < 0x0800 || (c >= 0x3000 && c < 0x3100)) {
      return 130;
    }
    return (c >= 0x4E00 && c < 0xA000) || (c >= 0xAC00 && c < 0xE000) ? 200 : DEAREST_CENTITOKENS;
  }
}
