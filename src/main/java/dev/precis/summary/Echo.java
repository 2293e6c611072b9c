package dev.precis.summary;

/** Tells whether a text was copied from another, however the white space in either runs. */
final class Echo {
  private static final int PROBES = 20;
  private static final int PROBE_CHARS = 40;

  /** The usual characters of prose and code, the most usual last. Only speed depends on it. */
  private static final String USUAL = "vkb10:/-_\\,\".wygfmupcdhlrsnioate ";

  private final String flat;

  Echo(String text) {
    this.flat = flat(text);
  }

  /** Whether this share of evenly spaced stretches of the text stands in a source word for word. */
  boolean repeats(String source, double share) {
    int length = Math.min(PROBE_CHARS, flat.length());
    long mayMiss = Math.round(PROBES * (1 - share));
    for (int i = 0; i < PROBES && mayMiss >= 0; i++) {
      int from = (int) ((long) (flat.length() - length) * i / (PROBES - 1));
      mayMiss -= standsIn(source, flat.substring(from, from + length)) ? 0 : 1;
    }
    return mayMiss >= 0;
  }

  /** Looking for one rare character is many times quicker than flattening a long source. */
  private static boolean standsIn(String source, String probe) {
    int rarest = 0;
    for (int i = 1; i < probe.length(); i++) {
      rarest = USUAL.indexOf(probe.charAt(i)) < USUAL.indexOf(probe.charAt(rarest)) ? i : rarest;
    }
    char c = probe.charAt(rarest);
    for (int at = source.indexOf(c); at >= 0; at = source.indexOf(c, at + 1)) {
      if (agree(probe, rarest, source, at, 1) && agree(probe, rarest, source, at, -1)) {
        return true;
      }
    }
    return false;
  }

  /** Whether the two read alike from these indexes to one end of the probe. */
  private static boolean agree(String probe, int from, String source, int sourceFrom, int step) {
    int at = sourceFrom;
    for (int i = from; i >= 0 && i < probe.length(); i += step) {
      char c = probe.charAt(i);
      if (!reads(source, at, c)) {
        return false;
      }
      do {
        at += step;
      } while (c == ' ' && reads(source, at, c));
    }
    return true;
  }

  private static boolean reads(String source, int at, char c) {
    return at >= 0 && at < source.length() && Math.max(source.charAt(at), ' ') == c;
  }

  /** The text with each run of white space as one space. */
  private static String flat(String text) {
    char[] chars = text.toCharArray();
    int length = 0;
    boolean inSpace = false;
    for (char c : chars) {
      boolean space = c <= ' ';
      chars[length] = space ? ' ' : c;
      length += space && inSpace ? 0 : 1;
      inSpace = space;
    }
    return new String(chars, 0, length);
  }
}
