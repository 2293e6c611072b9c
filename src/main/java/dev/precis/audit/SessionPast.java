package dev.precis.audit;

import static dev.precis.message.BadInputException.quote;

import dev.precis.archive.Archive;
import dev.precis.archive.ArchivedSession;
import dev.precis.archive.Owner;
import dev.precis.archive.SessionFolder;
import dev.precis.client.Histories;
import dev.precis.client.HistoryConsumer;
import dev.precis.client.RebuiltSession;
import dev.precis.message.BadInputException;
import dev.precis.session.Checkpoint;
import dev.precis.session.Context;
import dev.precis.session.Entry;
import dev.precis.session.Recipe;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A session's history, checkpoints and contexts: from the topics as far back as they go, and from
 * the archive before that. What neither holds is a {@link BadInputException}, never a gap.
 */
public final class SessionPast {
  private final String id;
  private final @Nullable ArchivedSession archived;
  private final @Nullable RebuiltSession rebuilt;
  private final NavigableMap<Long, Entry> entries = new TreeMap<>();
  private final NavigableMap<Integer, Checkpoint> published = new TreeMap<>();

  /** At least one of the two is given, and both are of one incarnation. */
  SessionPast(String id, @Nullable ArchivedSession archived, @Nullable RebuiltSession rebuilt) {
    this.id = id;
    this.archived = archived;
    this.rebuilt = rebuilt;
    if (rebuilt != null) {
      entries.putAll(rebuilt.entries());
      published.putAll(rebuilt.checkpoints());
    }
  }

  /**
   * Finds the session's latest incarnation. If the topics have it all, the archive is asked only
   * whether it was erased, since the notice of a deletion can expire before the messages.
   */
  public static SessionPast read(String id, @Nullable Archive archive, @Nullable LiveTopics topics)
      throws IOException {
    Histories histories = new Histories();
    boolean mayHaveExpired = true;
    if (topics != null) {
      try (HistoryConsumer consumer = new HistoryConsumer(topics.source(), Set.of(id))) {
        histories = consumer.catchUp();
        mayHaveExpired = consumer.checkpointsHaveExpired();
      }
    }
    RebuiltSession rebuilt = histories.session(id).orElse(null);
    if (rebuilt != null) {
      Owner owner = new Owner(id, rebuilt.incarnation());
      if (archive != null && SessionFolder.isErased(archive, owner)) {
        throw deleted(id);
      }
      if (archive == null || (rebuilt.hasWholeHistory() && !mayHaveExpired)) {
        return new SessionPast(id, null, rebuilt);
      }
      Optional<String> folder = archive.folderOf(owner);
      return new SessionPast(
          id, folder.isEmpty() ? null : ArchivedSession.in(archive, folder.get()), rebuilt);
    }
    ArchivedSession archived =
        archive == null ? null : ArchivedSession.find(archive, id).orElse(null);
    if (archived != null && !histories.hasEnded(id, archived.owner().incarnation())) {
      return new SessionPast(id, archived, null);
    } else if (histories.isDeleted(id)) {
      throw deleted(id);
    }
    String places =
        topics == null
            ? "in the archive"
            : archive == null ? "on the topics" : "on the topics or in the archive";
    throw new BadInputException("there is no session " + quote(id) + " " + places);
  }

  /** Every original message, oldest first. */
  public List<Entry> history() throws IOException {
    long last = entries.isEmpty() ? fillFromArchive(1, Long.MAX_VALUE) : entries.lastKey();
    if (!published.isEmpty()) {
      last = Math.max(last, published.lastEntry().getValue().range().throughSeq());
    }
    long lacking = last;
    while (entries.containsKey(lacking)) {
      lacking--;
    }
    fillFromArchive(1, lacking);
    return required(Recipe.WHOLE, Math.max(last, 1));
  }

  /** The chain, oldest first. */
  public List<Checkpoint> checkpoints() throws IOException {
    if (published.isEmpty() && archived != null) {
      return archived.checkpoints();
    } else if (published.isEmpty() && (rebuilt == null || !rebuilt.hasWholeHistory())) {
      throw lost("its beginning");
    }
    List<Checkpoint> chain = new ArrayList<>();
    int last = published.isEmpty() ? 0 : published.lastKey();
    if (archived != null && published.size() < last) {
      chain.addAll(archived.checkpoints(published.firstKey() - 1));
    }
    chain.addAll(published.values());
    for (int number = 1; number <= last; number++) {
      if (chain.get(number - 1).number() != number) {
        throw lost("checkpoint " + number);
      }
    }
    return chain;
  }

  /** What the agent is shown now. */
  public Context context() throws IOException {
    if (archived == null) {
      return Optional.ofNullable(rebuilt).orElseThrow().context();
    } else if (rebuilt == null) {
      return archived.live().context();
    }
    Checkpoint last =
        published.isEmpty()
            ? archived.checkpointUpTo(Integer.MAX_VALUE).orElse(null)
            : published.lastEntry().getValue();
    long through = last == null ? 0 : last.range().throughSeq();
    long lastSeq =
        entries.isEmpty() ? fillFromArchive(through + 1, Long.MAX_VALUE) : entries.lastKey();
    return contextOf(last, Math.max(through, lastSeq));
  }

  /** The context that a checkpoint made, up to its {@code through_seq}. It is an id or a number. */
  public Context contextAt(String name) throws IOException {
    CheckpointName wanted = new CheckpointName(name);
    Checkpoint found = published.get(wanted.number());
    if (found == null && archived != null) {
      found = archived.checkpoint(wanted.number()).orElse(null);
    }
    if (found == null || !wanted.names(found)) {
      throw new BadInputException(
          "session %s has no checkpoint %s; `precis checkpoints` lists them"
              .formatted(quote(id), quote(name)));
    }
    return contextOf(found, found.range().throughSeq());
  }

  private Context contextOf(@Nullable Checkpoint checkpoint, long through) throws IOException {
    Recipe recipe = Context.recipeOf(checkpoint);
    if (archived != null && !seqsOf(recipe, through).allMatch(entries::containsKey)) {
      Optional<Checkpoint> base =
          archived.checkpointUpTo(checkpoint == null ? 0 : checkpoint.number());
      if (base.isPresent()) {
        archived.entriesAt(base.get()).forEach(entry -> entries.putIfAbsent(entry.seq(), entry));
      }
      List<Long> lacking =
          seqsOf(recipe, through).filter(seq -> !entries.containsKey(seq)).toList();
      if (!lacking.isEmpty()) {
        fillFromArchive(lacking.get(0), lacking.get(lacking.size() - 1));
      }
    }
    return Context.of(checkpoint, required(recipe, through));
  }

  /** Reads no further than it must, so that a later gap does no harm. Gives the last seq read. */
  private long fillFromArchive(long from, long to) throws IOException {
    long seq = from - 1;
    if (archived != null && from <= to) {
      for (Iterator<Entry> history = archived.history(from).iterator();
          seq < to && history.hasNext(); ) {
        entries.putIfAbsent(++seq, history.next());
      }
    }
    return seq;
  }

  private List<Entry> required(Recipe recipe, long through) {
    return seqsOf(recipe, through)
        .map(seq -> Optional.ofNullable(entries.get(seq)).orElseThrow(() -> lost("seq " + seq)))
        .toList();
  }

  private static Stream<Long> seqsOf(Recipe recipe, long through) {
    return Stream.concat(
        recipe.kept().stream().sorted(),
        LongStream.rangeClosed(recipe.tailFrom(), through).boxed());
  }

  private static BadInputException deleted(String id) {
    return new BadInputException("session " + quote(id) + " was deleted");
  }

  private BadInputException lost(String what) {
    return new BadInputException(
        "session %s: %s is not on the topics, and %s"
            .formatted(
                quote(id),
                what,
                archived == null ? "no archive with the session is named" : "not in the archive"));
  }
}
