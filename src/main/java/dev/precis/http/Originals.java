package dev.precis.http;

import dev.precis.archive.Owner;
import dev.precis.session.Checkpoint;
import dev.precis.session.Context;
import dev.precis.session.Entry;
import dev.precis.session.Header;
import dev.precis.session.Recipe;
import dev.precis.session.Rows;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A session's original messages as of one moment, for one call.
 *
 * <p>Within an incarnation a {@code seq} always names the same message, so it may be fetched later
 * from wherever it is by then: its row, or the snapshot of the checkpoint whose cut passed it.
 */
final class Originals {
  private static final int MOST_ROWS_AT_ONCE = 256;
  private static final int MOST_ROW_BYTES_AT_ONCE = 1 << 20;

  private final Backend backend;
  private final Owner owner;
  private final Header header;
  private final Recipe recipe;
  private final Snapshots snapshots;
  private Map<Long, Entry> atHand = Map.of();

  /** Rows, or else the checkpoint whose snapshot has the message. */
  private record Place(List<Entry> rows, @Nullable Checkpoint passedBy) {}

  private Originals(Backend backend, Owner owner, Header header, Recipe recipe, Deadline deadline) {
    this.backend = backend;
    this.owner = owner;
    this.header = header;
    this.recipe = recipe;
    this.snapshots = new Snapshots(backend.archive(), owner, deadline);
  }

  /** Also takes room for the answer, before any message is read. */
  static Originals open(Backend backend, Reads reads, Call call) throws InterruptedException {
    Deadline deadline = call.deadline();
    Originals session =
        reads.read(
            call,
            (header, rows) ->
                new Originals(
                    backend,
                    new Owner(call.sessionId(), header.incarnation()),
                    header,
                    Context.recipeOf(rows.lastCheckpoint(header)),
                    deadline));
    if (session.header.head().number() == 0) {
      call.room().forAnswer(Math.min(session.header.live().bytes(), Views.PAGE_BYTES), deadline);
    } else {
      call.room().forPage(deadline);
    }
    return session;
  }

  Owner owner() {
    return owner;
  }

  Header header() {
    return header;
  }

  /** Whether the context showed a message in full at that moment. */
  LongPredicate shownInFull() {
    Set<Long> kept = Set.copyOf(recipe.kept());
    Set<Long> shortened =
        recipe.shortened().stream().map(Recipe.Shortened::seq).collect(Collectors.toSet());
    return seq -> (seq >= recipe.tailFrom() || kept.contains(seq)) && !shortened.contains(seq);
  }

  Checkpoint checkpoint(int number) {
    return read((now, rows) -> rows.checkpoint(number));
  }

  /** Quickest in rising order, since each fetch also brings the messages that follow. */
  Entry get(long seq) throws InterruptedException {
    return get(seq, later -> true);
  }

  /** As {@link #get(long)}, for a caller that wants only some of those that follow. */
  Entry get(long seq, LongPredicate alsoWanted) throws InterruptedException {
    if (!atHand.containsKey(seq)) {
      atHand =
          fetch(seq, alsoWanted).stream().collect(Collectors.toMap(Entry::seq, entry -> entry));
    }
    return Objects.requireNonNull(atHand.get(seq));
  }

  private List<Entry> fetch(long seq, LongPredicate alsoWanted) throws InterruptedException {
    Place place = read((now, rows) -> placeOf(seq, now, rows));
    if (place.passedBy() == null) {
      return place.rows();
    }
    try {
      return snapshots.read(
          place.passedBy(), each -> each == seq || (each > seq && alsoWanted.test(each)));
    } catch (Problem trouble) {
      // Files also go missing because their session is being erased, which is a 404.
      read((now, rows) -> now);
      throw trouble;
    }
  }

  private Place placeOf(long seq, Header now, Rows rows) {
    Recipe live =
        now.head().number() == header.head().number()
            ? recipe
            : Context.recipeOf(rows.lastCheckpoint(now));
    if (live.kept().contains(seq)) {
      return new Place(List.of(rows.entry(seq)), null);
    }
    if (seq < live.tailFrom()) {
      return new Place(List.of(), firstToPass(seq, now, rows));
    }
    List<Entry> run = new ArrayList<>();
    long bytes = 0;
    for (long next = seq;
        next <= header.lastSeq()
            && run.size() < MOST_ROWS_AT_ONCE
            && bytes < MOST_ROW_BYTES_AT_ONCE;
        next++) {
      Entry entry = rows.entry(next);
      bytes += entry.message().json().size();
      run.add(entry);
    }
    return new Place(run, null);
  }

  private Checkpoint firstToPass(long seq, Header now, Rows rows) {
    int low = 1;
    int high = now.head().number();
    // A reader that goes in order wants the checkpoint after the one that it last had.
    for (int probe = snapshots.lastNumber() + 1; low < high; probe = (low + high) >>> 1) {
      Checkpoint tried = rows.checkpoint(Math.min(probe, high));
      if (tried.range().toSeq() < seq) {
        low = tried.number() + 1;
      } else if (tried.range().fromSeq() > seq) {
        high = tried.number() - 1;
      } else {
        return tried;
      }
    }
    return rows.checkpoint(low);
  }

  private <T> T read(BiFunction<Header, Rows, T> reading) {
    return backend
        .sessions()
        .read(
            owner.sessionId(),
            (now, rows) ->
                now.incarnation().equals(owner.incarnation())
                    ? Optional.of(reading.apply(now, rows))
                    : Optional.<T>empty())
        .flatMap(found -> found)
        .orElseThrow(() -> Problem.unknownSession(owner.sessionId()));
  }
}
