package dev.precis.summary;

import dev.precis.session.Policy;
import dev.precis.summary.Ledger.Origin;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Puts a fold's identifiers in the order in which they earn a place in its {@link Ledger}.
 *
 * <p>Identifiers wait in queues, one for each origin and shape, and the queues share the budget in
 * fixed proportions; a share that one does not need goes to the others. So a flood of one kind,
 * such as a long listing, displaces only its own kind.
 */
final class Ranking {
  /** Past this many in one passage, the user has pasted them or a call has written a file. */
  private static final int MOST_DELIBERATE = 60;

  /** What is left of a mention from before the fold, where one in its last passage scores 1. */
  private static final double CARRIED_SCORE = 0.3;

  private static final class Candidate {
    final String word;
    final Shape shape;
    final int arrival;
    Origin origin = Origin.CARRIED;
    int lastPassage = -1;
    double score;
    double turn;

    Candidate(String word, Shape shape, int arrival) {
      this.arrival = arrival;
      this.word = word;
      this.shape = shape;
    }
  }

  private final Map<String, Candidate> byWord = new HashMap<>(4096);
  private final List<Candidate> ranked = new ArrayList<>();
  private int inPassage;

  private Ranking() {}

  static Ledger ledgerOf(List<String> carried, List<Passage> passages, Policy policy) {
    Ranking ranking = new Ranking();
    if (policy.ledgerTokens() > 0) {
      ranking.carry(carried);
      for (int i = 0; i < passages.size(); i++) {
        ranking.read(passages.get(i), i, passages.size() - 1 - i);
      }
      ranking.rank();
    }
    StringBuilder words = new StringBuilder();
    List<Origin> origins = new ArrayList<>(ranking.ranked.size());
    for (Candidate candidate : ranking.ranked) {
      words.append(candidate.word).append(' ');
      origins.add(candidate.origin == Origin.CARRIED ? Origin.SEEN : candidate.origin);
    }
    return new Ledger(policy, words.toString(), origins);
  }

  private void carry(List<String> carried) {
    Origin origin = Origin.USED;
    int place = 0;
    for (String word : carried) {
      if (word.startsWith("[")) {
        for (Origin marked : Origin.values()) {
          origin = marked.marker.equals(word) ? marked : origin;
        }
        place = 0;
      } else {
        Candidate candidate = candidate(word, Identifiers.shapeOf(word));
        candidate.origin = origin;
        candidate.score = CARRIED_SCORE * fading(place++, 60);
      }
    }
  }

  private void read(Passage passage, int index, int age) {
    Origin origin =
        switch (passage.source()) {
          case USER -> Origin.GIVEN;
          case TOOL_CALL -> Origin.USED;
          default -> Origin.SEEN;
        };
    // What the agent itself names, it has picked out from all that it saw.
    boolean spoken = passage.source() == Passage.Source.ASSISTANT;
    double weight = (spoken ? 3 : 1) * fading(age, 12);
    inPassage = 0;
    Identifiers.scan(
        passage.text(),
        (word, shape) -> {
          Candidate candidate = candidate(word, shape);
          if (candidate.lastPassage != index) {
            candidate.lastPassage = index;
            candidate.score += weight * fading(inPassage, 40);
            Origin now = inPassage++ < MOST_DELIBERATE ? origin : Origin.SEEN;
            candidate.origin = now.compareTo(candidate.origin) < 0 ? now : candidate.origin;
          }
        });
  }

  /** From 1 towards 0, and a half at the given distance. */
  private static double fading(int distance, double half) {
    return half / (half + distance);
  }

  private Candidate candidate(String word, Shape shape) {
    Candidate candidate = byWord.get(word);
    if (candidate == null) {
      candidate = new Candidate(word, shape, ranked.size());
      byWord.put(word, candidate);
      ranked.add(candidate);
    }
    return candidate;
  }

  private void rank() {
    Map<Origin, Map<Shape, List<Candidate>>> queues = new EnumMap<>(Origin.class);
    for (Candidate candidate : ranked) {
      queues
          .computeIfAbsent(candidate.origin, first -> new EnumMap<>(Shape.class))
          .computeIfAbsent(candidate.shape, first -> new ArrayList<>())
          .add(candidate);
    }
    // Queue after queue, so that the last sort has only to merge them.
    ranked.clear();
    queues.values().forEach(byShape -> byShape.values().forEach(this::giveTurns));
    ranked.sort((a, b) -> a.turn != b.turn ? Double.compare(a.turn, b.turn) : bestFirst(a, b));
  }

  private void giveTurns(List<Candidate> queue) {
    queue.sort(Ranking::bestFirst);
    double turn = 0;
    for (Candidate candidate : queue) {
      turn += (candidate.word.length() + 1.0) / candidate.origin.share(candidate.shape);
      candidate.turn = turn;
    }
    ranked.addAll(queue);
  }

  private static int bestFirst(Candidate a, Candidate b) {
    return a.score != b.score ? Double.compare(b.score, a.score) : a.arrival - b.arrival;
  }
}
