package dev.precis.summary;

import dev.precis.message.Weight;
import dev.precis.session.Policy;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/**
 * The identifiers that code carries from summary to summary, whatever the writer leaves out. A
 * ledger is written in three groups, each behind a marker and best first, which is all that the
 * next fold needs to know of it.
 *
 * @param words best first, each with a space after it; one string, because the collector must copy
 *     whatever waits for a model
 * @param origins that of each word
 */
record Ledger(Policy policy, String words, List<Origin> origins) {
  /** Who brought an identifier up. It keeps the first of these that it has ever had. */
  enum Origin {
    GIVEN("[user]", 4),
    USED("[calls]", 8),
    SEEN("[seen]", 2),
    /** Seen in an earlier fold, and not since. */
    CARRIED("[seen]", 1);

    final String marker;
    private final int share;

    Origin(String marker, int share) {
      this.marker = marker;
      this.share = share;
    }

    int share(Shape shape) {
      return share
          * switch (shape) {
            case PATH -> 28;
            case CODE -> 16;
            case NAME -> 5;
            case WEAK -> 1;
          };
    }
  }

  /** What the ledger would take if only its own limit bound it. */
  long tokens() {
    return Math.min(policy.tokens(new Weight(words.length() + 24L, 0)), policy.ledgerTokens());
  }

  /** The best identifiers, with their groups' markers, that fit in this many tokens. */
  List<String> within(long tokens) {
    long most = Math.min(tokens, policy.ledgerTokens());
    Map<Origin, List<String>> groups = new EnumMap<>(Origin.class);
    Weight taken = Weight.ZERO;
    int from = 0;
    for (Origin origin : origins) {
      String word = words.substring(from, words.indexOf(' ', from));
      from += word.length() + 1;
      List<String> group = groups.computeIfAbsent(origin, first -> new ArrayList<>());
      int spacing = group.isEmpty() ? origin.marker.length() + 2 : 1;
      Weight more = taken.plus(Weight.of(word)).plus(new Weight(spacing, 0));
      if (policy.tokens(more) <= most) {
        if (group.isEmpty()) {
          group.add(origin.marker);
        }
        group.add(word);
        taken = more;
      } else if (policy.tokens(taken) + 4 > most) {
        break;
      }
    }
    List<String> written = new ArrayList<>();
    groups.values().forEach(written::addAll);
    return written;
  }
}
