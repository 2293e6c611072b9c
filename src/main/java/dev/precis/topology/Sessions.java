package dev.precis.topology;

import dev.precis.session.Header;
import dev.precis.session.Job;
import dev.precis.session.Rows;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.ReadOnlyKeyValueStore;

/**
 * Committed reads of the sessions that this instance owns, from any thread. Each method throws
 * {@link UnavailableException} rather than give an empty or stale answer.
 */
public final class Sessions {
  private static final int MOST_TRIES = 5;
  private static final Duration ASK_KAFKA_EVERY = Duration.ofSeconds(1);

  private final KafkaStreams streams;
  private final TopicLayout layout;
  private final Positions positions;
  private final Owners owners;
  private final Mailbox mailbox;

  Sessions(
      KafkaStreams streams,
      TopicLayout layout,
      Positions positions,
      Owners owners,
      Mailbox mailbox) {
    this.mailbox = mailbox;
    this.owners = owners;
    this.streams = streams;
    this.layout = layout;
    this.positions = positions;
  }

  /**
   * Reads a session as of one checkpoint; nothing if there is no such session. A commit may fold
   * rows away in mid-read, and then {@code reading} is run again.
   */
  public <T> Optional<T> read(String sessionId, BiFunction<Header, Rows, T> reading) {
    int partition = layout.home(sessionId);
    return available(
        () -> {
          StoredRows rows =
              new StoredRows(
                  sessionId,
                  store(TaskStores.SESSIONS, partition),
                  store(TaskStores.AGENDA, partition));
          if (rows.agenda().get(Key.PARKED.of(sessionId)) != null) {
            throw new UnavailableException(
                "the session's events wait for the schema registry", null);
          }
          for (int tries = 1; ; tries++) {
            try {
              return readOnce(rows, reading);
            } catch (NoSuchElementException overtaken) {
              if (tries == MOST_TRIES) {
                throw new UnavailableException("the session keeps changing", overtaken);
              }
            }
          }
        });
  }

  /** Visits a partition's sessions after the given id, in order, while {@code visit} says go on. */
  public void visit(int partition, String afterId, BiPredicate<String, Header> visit) {
    available(
        () -> {
          ReadOnlyKeyValueStore<Bytes, byte[]> store = store(TaskStores.SESSIONS, partition);
          try (KeyValueIterator<Bytes, byte[]> rows =
              store.range(Key.HEADER.of(afterId + "\0"), Key.HEADER.end())) {
            boolean more = true;
            while (more && rows.hasNext()) {
              String id = Key.sessionOf(rows.next().key);
              Header header = Trail.headerOf(id, store);
              more = header == null || visit.test(id, header);
            }
            return more;
          }
        });
  }

  /** The pending jobs of these partitions, by session. */
  public Map<String, Job> jobs(List<Integer> partitions) {
    return available(
        () -> {
          Map<String, Job> jobs = new TreeMap<>();
          for (int partition : partitions) {
            Key.JOB.scan(
                store(TaskStores.AGENDA, partition), (id, row) -> jobs.put(id, RowFormat.job(row)));
          }
          return jobs;
        });
  }

  /** The host and port of the instance that owns a partition, unless it is this one. */
  public Optional<String> otherOwnerOf(int partition) {
    return available(() -> owners.otherOwnerOf(partition));
  }

  /**
   * Waits until reads reflect the input's record at this place; false if the time runs out first.
   */
  public boolean awaitApplied(int partition, long offset, Duration patience)
      throws InterruptedException {
    Positions.Partition position = positions.of(partition);
    long end = System.nanoTime() + patience.toNanos();
    for (Duration wait = Duration.ZERO; !position.await(offset, wait); ) {
      if (position.idleSinceStart()) {
        long committed = owners.lastCommitted(partition);
        // This may be a former owner that does not know it yet, so the task must confirm the
        // offset.
        if (committed >= offset) {
          mailbox.send(partition, "", ResultFormat.reached(committed));
        }
      }
      long left = end - System.nanoTime();
      if (left <= 0) {
        return position.await(offset, Duration.ZERO);
      }
      wait = Duration.ofNanos(Math.min(left, ASK_KAFKA_EVERY.toNanos()));
      if (otherOwnerOf(partition).isPresent()) {
        throw new UnavailableException("the session has moved to another instance", null);
      }
    }
    return true;
  }

  /** Prepares to hear the outcome of a request to a session that this instance owns. */
  public AwaitedOutcome expectOutcome(String sessionId) {
    return positions.of(layout.home(sessionId)).expectOutcome();
  }

  private static <T> Optional<T> readOnce(StoredRows rows, BiFunction<Header, Rows, T> reading) {
    Header header = rows.header();
    if (header == null) {
      return Optional.empty();
    }
    T answer = reading.apply(header, rows);
    Header after = rows.header();
    if (after == null || !after.incarnation().equals(header.incarnation())) {
      throw new NoSuchElementException("the session was deleted");
    }
    return Optional.of(answer);
  }

  private ReadOnlyKeyValueStore<Bytes, byte[]> store(String name, int partition) {
    return streams.store(
        StoreQueryParameters.fromNameAndType(name, new CommittedStore()).withPartition(partition));
  }

  private static <T> T available(Supplier<T> query) {
    try {
      return query.get();
    } catch (InvalidStateStoreException | IllegalStateException notNow) {
      throw new UnavailableException("the session's partition is being moved or restored", notNow);
    }
  }
}
