package dev.precis.summary;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Finds any of some short ASCII marks in a text, in either letter case. Reading word by word costs
 * a wrongly guessed branch at each word's end; this stops only where three characters look like the
 * end of a mark.
 */
final class Sieve {
  /** How many of a mark's last characters make the sieve stop. */
  private static final int WIDTH = 3;

  /** The low five bits of a letter are the same in both cases. */
  private static final int BITS = 5;

  private static final int ENDINGS = 1 << (WIDTH * BITS);

  private final boolean[] stops = new boolean[ENDINGS];
  private final Map<Integer, List<String>> byEnding = new HashMap<>();

  Sieve(List<String> marks) {
    marks.forEach(mark -> add(mark, mark));
  }

  /** The first index from this one on at which a mark has its last character, or -1. */
  int next(String text, int from) {
    int last = nextStop(text, from);
    while (last >= 0 && !endsAt(text, last)) {
      last = nextStop(text, last + 1);
    }
    return last;
  }

  private int nextStop(String text, int from) {
    int window = window(text, from);
    for (int i = from; i < text.length(); i++) {
      window = moved(window, text.charAt(i));
      if (stops[window & (ENDINGS - 1)]) {
        return i;
      }
    }
    return -1;
  }

  private boolean endsAt(String text, int last) {
    for (String mark : byEnding.getOrDefault(window(text, last + 1), List.of())) {
      if (text.regionMatches(true, last + 1 - mark.length(), mark, 0, mark.length())) {
        return true;
      }
    }
    return false;
  }

  private void add(String mark, String padded) {
    if (padded.length() < WIDTH) {
      for (char before = 0; before < 1 << BITS; before++) {
        add(mark, before + padded);
      }
    } else {
      int ending = window(padded, padded.length());
      stops[ending] = true;
      byEnding.computeIfAbsent(ending, first -> new ArrayList<>()).add(mark);
    }
  }

  /** The last characters before an index. */
  private static int window(String text, int end) {
    int window = 0;
    for (int i = end - WIDTH; i < end; i++) {
      window = moved(window, Ascii.at(text, i));
    }
    return window;
  }

  private static int moved(int window, int c) {
    return (window << BITS) | (c & ((1 << BITS) - 1));
  }
}
