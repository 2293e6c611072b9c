package dev.precis.summary;

import static dev.precis.summary.Ascii.at;
import static dev.precis.summary.Ascii.isDigit;
import static dev.precis.summary.Ascii.isLower;
import static dev.precis.summary.Ascii.isUpper;

import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What an identifier looks like. */
enum Shape {
  /** Letters with digits, a number of four digits or more, a date, a URL or an address. */
  CODE,
  PATH,
  /** A name from a program: snake case, camel case, dotted or in capitals. */
  NAME,
  /** A short number or acronym, a time, a hyphenated word, or a word that is a quoted value. */
  WEAK;

  private static final int LETTER = 1;
  private static final int CAPITAL = 1 << 1;
  private static final int DIGIT = 1 << 2;
  private static final int UNDERSCORE = 1 << 3;
  private static final int DOT = 1 << 4;
  private static final int SLASH = 1 << 5;
  private static final int DASH = 1 << 6;
  private static final int AT = 1 << 7;
  private static final int COLON = 1 << 8;

  private static final int NOT_ASCII = 128;
  private static final int[] KINDS =
      IntStream.rangeClosed(0, NOT_ASCII).map(c -> kind((char) c)).toArray();

  /** The shape of the word between two indexes; null if it is an ordinary word. */
  static @Nullable Shape of(String text, int from, int to) {
    int digits = 0;
    int lower = 0;
    int upper = 0;
    int signs = 0;
    // No branch, since one on the characters of an identifier cannot be guessed.
    for (int i = from; i < to; i++) {
      int kind = KINDS[Math.min(text.charAt(i), NOT_ASCII)];
      lower += kind & LETTER;
      upper += (kind & CAPITAL) >> 1;
      digits += (kind & DIGIT) >> 2;
      signs |= kind;
    }
    boolean dot = (signs & DOT) != 0;
    boolean joined = (signs & UNDERSCORE) != 0 || (upper > 0 && hasHump(text, from, to));
    int letters = lower + upper;
    if (letters + digits < 2) {
      return null;
    } else if ((signs & AT) != 0 || ((signs & COLON) != 0 && hasScheme(text, from, to))) {
      return CODE;
    } else if (letters == 0) {
      boolean timeOfDay = at(text, from + 2) == ':';
      return digits >= 4 && !timeOfDay ? CODE : WEAK;
    } else if ((signs & SLASH) != 0) {
      // One slash between plain words is as likely to be "tax/shipping" as a folder.
      boolean twoWords = letters == to - from - 1 && text.charAt(from) != '/';
      return twoWords ? NAME : PATH;
    } else if (digits >= 3 || (digits > 0 && lower == 0 && !joined)) {
      return CODE;
    } else if (dot && isFile(text, from, to)) {
      return PATH;
    } else if (joined || digits > 0 || (dot && letters > 3) || (lower == 0 && upper >= 5)) {
      return NAME;
    }
    return (signs & DASH) != 0 || (lower == 0 && upper >= 3) ? WEAK : null;
  }

  /** Whether a capital within the word has a small letter beside it. */
  private static boolean hasHump(String text, int from, int to) {
    for (int i = from + 1; i < to; i++) {
      if (isUpper(text.charAt(i)) && (isLower(text.charAt(i - 1)) || isLower(at(text, i + 1)))) {
        return true;
      }
    }
    return false;
  }

  private static boolean hasScheme(String text, int from, int to) {
    return text.substring(from, Math.min(to + 1, text.length())).contains(":/");
  }

  private static int kind(char c) {
    return switch (c) {
      case '_' -> UNDERSCORE;
      case '.' -> DOT;
      case '/', '\\' -> SLASH;
      case '-' -> DASH;
      case '@' -> AT;
      case ':' -> COLON;
      default ->
          isLower(c) || c == NOT_ASCII ? LETTER : isUpper(c) ? CAPITAL : isDigit(c) ? DIGIT : 0;
    };
  }

  private static boolean isFile(String text, int from, int to) {
    int extension = to - 1 - text.lastIndexOf('.', to - 1);
    return extension >= 1 && extension <= 3 && to - from - extension > 3;
  }
}
