package dev.precis.session;

import dev.precis.message.Conversation;
import dev.precis.message.Format;
import dev.precis.message.Json;
import dev.precis.message.Message;
import dev.precis.message.Role;
import dev.precis.message.SystemField;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Decides what a compaction folds and what stays:
 *
 * <pre>instructions · pins · summary · current request and held calls · recent messages</pre>
 *
 * <p>A call and its results are partners: they stay or go together. When they stand side by side,
 * the cut moves back to take them in. When a result came late or is still awaited, the cut stays
 * where it is and the call is held, so that one slow tool does not stop a session from shrinking.
 */
final class Cut {
  /** An unanswered call is held while no more than this many messages have followed it. */
  static final int OPEN_CALL_PATIENCE = 100;

  private final List<Entry> entries;
  private final int firstInTail;
  private final Policy policy;
  private final int patience;
  private final Map<Long, Integer> indexes = new HashMap<>();
  private final Map<Integer, List<Integer>> partners = new HashMap<>();
  private final Set<Integer> open = new HashSet<>();

  /** The entries come oldest first: those that the previous recipe keeps, then its tail. */
  Cut(List<Entry> entries, Recipe previous, Calls calls, Policy policy, int patience) {
    this.patience = patience;
    this.entries = entries;
    this.firstInTail = previous.kept().size();
    this.policy = policy;
    for (int i = 0; i < entries.size(); i++) {
      indexes.put(entries.get(i).seq(), i);
      for (long callSeq : entries.get(i).outline().answers()) {
        Integer call = indexes.get(callSeq);
        if (call != null) {
          partners.computeIfAbsent(call, unused -> new ArrayList<>()).add(i);
          partners.computeIfAbsent(i, unused -> new ArrayList<>()).add(call);
        }
      }
    }
    for (Calls.Open call : calls.open()) {
      if (indexes.containsKey(call.seq())) {
        open.add(indexes.get(call.seq()));
      }
    }
  }

  /** The entries that a recipe leaves out. */
  static List<Entry> foldedBy(Recipe recipe, List<Entry> entries) {
    Set<Long> kept = new HashSet<>(recipe.kept());
    return entries.stream()
        .filter(entry -> entry.seq() < recipe.tailFrom() && !kept.contains(entry.seq()))
        .toList();
  }

  /** The recipe that leaves at least the last {@code protect} of the entries in the tail. */
  Recipe protecting(int protect, long throughSeq) {
    int cut = entries.size() - protect;
    int lastSpoken = lastBefore(entries.size(), entry -> entry.role() != Role.SYSTEM);
    // Unless the summary can close the context as the user, the last word must stay the last.
    if (policy.summaryRole() == Role.SYSTEM || !held(cut).isEmpty()) {
      cut = Math.min(cut, lastSpoken);
    }
    if (cut == entries.size() && open.contains(batchStart(cut - 1))) {
      cut--;
    }
    cut = Math.max(firstInTail, batchStart(cut));
    return recipe(cut, cut < entries.size() ? entries.get(cut).seq() : throughSeq + 1);
  }

  private Recipe recipe(int cut, long tailFrom) {
    NavigableSet<Integer> behind = held(cut);
    behind.addAll(withPartners(currentRequest()).headSet(cut));
    NavigableSet<Integer> pins = withPartners(before(cut, Entry::pinned)).headSet(cut, false);
    pins.removeAll(held(cut));
    NavigableSet<Integer> instructions = instructions(cut);
    pins.removeAll(instructions);
    behind.removeAll(pins);
    behind.removeAll(instructions);

    Format format = Conversation.formatOf(entries.stream().map(Entry::message).toList());
    boolean summaryFirst = !pins.isEmpty() && entries.get(pins.first()).role() != Role.USER;
    List<Integer> front = new ArrayList<>(pins);
    if (policy.summaryRole() == Role.SYSTEM) {
      int first = !pins.isEmpty() ? pins.first() : !behind.isEmpty() ? behind.first() : cut;
      int opener = openerFor(first, cut);
      if (opener >= 0) {
        front.remove((Integer) opener);
        front.add(0, opener);
        behind.remove(opener);
      }
      // Anthropic's instructions stand apart from its messages, so no pin can come before them.
      summaryFirst = format == Format.ANTHROPIC;
    }
    List<Long> kept = new ArrayList<>();
    for (Collection<Integer> section : List.of(instructions, front, behind)) {
      section.forEach(index -> kept.add(entries.get(index).seq()));
    }
    int summaryIndex = instructions.size() + (summaryFirst || pins.isEmpty() ? 0 : front.size());
    boolean dropStale = policy.signedReasoning() == Policy.SignedReasoning.DROP_STALE;
    return new Recipe(
        kept, summaryIndex, policy.summaryRole(), format, List.of(), tailFrom, dropStale);
  }

  /** Where the batch of calls and results that holds this index begins; else the index itself. */
  private int batchStart(int index) {
    if (index < 0 || index >= entries.size()) {
      return index;
    }
    int start = index;
    while (start > 0 && entries.get(start).outline().hasResults()) {
      start--;
    }
    if (!entries.get(start).outline().hasCalls()) {
      return index;
    }
    // Events bring parallel calls as one message each.
    while (start > 0 && isCallEvent(start) && isCallEvent(start - 1)) {
      start--;
    }
    return start;
  }

  private boolean isCallEvent(int index) {
    Entry entry = entries.get(index);
    return entry.outline().hasCalls() && entry.message().format() == Format.EVENT;
  }

  /** What must stay before the cut because a partner is after it, or is still awaited. */
  private NavigableSet<Integer> held(int cut) {
    List<Integer> staying = new ArrayList<>();
    for (int i = Math.max(cut, 0); i < entries.size(); i++) {
      staying.add(i);
    }
    for (int call : open) {
      long age = entries.get(entries.size() - 1).seq() - entries.get(call).seq();
      if (age <= patience || batchStart(call) == batchStart(entries.size() - 1)) {
        staying.add(call);
      }
    }
    return new TreeSet<>(withPartners(staying).headSet(cut));
  }

  /** The user's last message, and any later one in which the user spoke beside tool results. */
  private List<Integer> currentRequest() {
    return Stream.of(
            lastBefore(entries.size(), Entry::isRequest), lastBefore(entries.size(), Entry::asks))
        .filter(index -> index >= 0)
        .toList();
  }

  /** One copy of each distinct system message, and the latest {@link SystemField}. */
  private NavigableSet<Integer> instructions(int cut) {
    List<Integer> all = before(cut, entry -> entry.role() == Role.SYSTEM);
    if (all.size() == 1) {
      return new TreeSet<>(all);
    }
    Map<Optional<Json>, Integer> latest = new HashMap<>();
    for (int index : all) {
      Message message = entries.get(index).message();
      latest.put(SystemField.is(message) ? Optional.empty() : Optional.of(message.json()), index);
    }
    return new TreeSet<>(latest.values());
  }

  /** The request that led to a message, or else any that the cut passed; -1 if none is needed. */
  private int openerFor(int first, int cut) {
    if (first == entries.size() || entries.get(first).isRequest()) {
      return -1;
    }
    int request = lastBefore(first, Entry::isRequest);
    return request >= 0 ? request : lastBefore(cut, Entry::isRequest);
  }

  private NavigableSet<Integer> withPartners(Collection<Integer> start) {
    NavigableSet<Integer> all = new TreeSet<>();
    Deque<Integer> toVisit = new ArrayDeque<>(start);
    while (!toVisit.isEmpty()) {
      int index = toVisit.pop();
      if (all.add(index)) {
        toVisit.addAll(partners.getOrDefault(index, List.of()));
      }
    }
    return all;
  }

  private List<Integer> before(int end, Predicate<Entry> wanted) {
    List<Integer> found = new ArrayList<>();
    for (int i = 0; i < end; i++) {
      if (wanted.test(entries.get(i))) {
        found.add(i);
      }
    }
    return found;
  }

  private int lastBefore(int end, Predicate<Entry> wanted) {
    int index = end - 1;
    while (index >= 0 && !wanted.test(entries.get(index))) {
      index--;
    }
    return index;
  }
}
