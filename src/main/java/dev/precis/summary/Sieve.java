package dev.precis.summary;

import java.util.List;

/**
 * Finds where any of some short ASCII marks may stand in a text, in either letter case. It misses
 * none, but also stops at a few other places. Reading word by word costs a wrongly guessed branch
 * at each word's end, and this has no branch but the rare stop.
 */
final class Sieve {
  /** How many of a mark's last characters are compared. */
  static final int WIDTH = 4;

  private final boolean[] stops = new boolean[1 << 16];

  Sieve(List<String> marks) {
    marks.forEach(this::add);
  }

  /** The first index from this one on at which a mark may have its last character, or -1. */
  int next(String text, int from) {
    int window = 0;
    for (int i = Math.max(from + 1 - WIDTH, 0); i < from; i++) {
      window = moved(window, text.charAt(i));
    }
    for (int i = from; i < text.length(); i++) {
      window = moved(window, text.charAt(i));
      if (stops[window & 0xFFFF]) {
        return i;
      }
    }
    return -1;
  }

  private void add(String mark) {
    if (mark.length() < WIDTH) {
      for (char before = 0; before < 32; before++) {
        add(before + mark);
      }
    } else {
      stops[mark.chars().reduce(0, Sieve::moved) & 0xFFFF] = true;
    }
  }

  /** The low 16 bits depend on the last four characters alone, and not on their case. */
  private static int moved(int window, int c) {
    return window << 4 ^ (c & 31);
  }
}
