package dev.precis.connect;

import dev.precis.archive.Change;
import dev.precis.archive.ObjectStore;
import dev.precis.archive.SessionWriter;
import dev.precis.connect.Assembly.Due;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.common.TopicPartition;

/**
 * The changes that are yet to be made: each session's in order, and sessions side by side.
 *
 * <p>Writes happen only inside {@link #flush}. Partitions change hands only between two calls,
 * unless the task is frozen; {@link SessionWriter} then keeps it from undoing the next owner's
 * work.
 */
final class Outbox implements AutoCloseable {
  /** Below a consumer's session time-out: a task that was held up asks Kafka before it goes on. */
  private static final Duration LEASE = Duration.ofSeconds(5);

  private final ObjectStore store;
  private final ExecutorService writers;
  private final Map<String, Deque<Due>> sessions = new LinkedHashMap<>();
  private boolean prepared;

  Outbox(ObjectStore store, int parallelism) {
    this.store = store;
    this.writers = Executors.newFixedThreadPool(parallelism, Outbox::writer);
  }

  void add(Due due) {
    Deque<Due> queue = sessions.computeIfAbsent(due.change().sessionId(), id -> new ArrayDeque<>());
    long resumeAt = dropSuperseded(queue, due).orElse(due).resumeAt();
    queue.add(new Due(due.change(), due.partition(), resumeAt));
  }

  /** Makes the changes that it can in a few seconds. The rest stay, after a failure too. */
  void flush() throws IOException {
    if (!prepared) {
      store.prepare();
      prepared = true;
    }
    long deadline = System.nanoTime() + LEASE.toNanos();
    AtomicReference<Exception> failure = new AtomicReference<>();
    ObjectStore batch = store.forBatch();
    List<CompletableFuture<Void>> runs =
        sessions.values().stream()
            .map(
                queue ->
                    CompletableFuture.runAsync(
                        () -> write(batch, queue, deadline, failure), writers))
            .toList();
    runs.forEach(CompletableFuture::join);
    sessions.values().removeIf(Deque::isEmpty);
    Exception cause = failure.get();
    if (cause != null) {
      throw cause instanceof IOException io ? io : new IOException(cause);
    }
  }

  boolean isEmpty() {
    return sessions.isEmpty();
  }

  /** The highest offset that may be committed, for each partition that has a change waiting. */
  Map<TopicPartition, Long> limits() {
    Map<TopicPartition, Long> limits = new HashMap<>();
    for (Deque<Due> queue : sessions.values()) {
      queue.forEach(due -> limits.merge(due.partition(), due.resumeAt(), Math::min));
    }
    return limits;
  }

  /** Leaves these partitions' changes to whoever reads them next. */
  void forget(Collection<TopicPartition> partitions) {
    sessions.values().forEach(queue -> queue.removeIf(due -> partitions.contains(due.partition())));
    sessions.values().removeIf(Deque::isEmpty);
  }

  @Override
  public void close() {
    writers.shutdownNow();
    store.close();
  }

  private static void write(
      ObjectStore batch, Deque<Due> queue, long deadline, AtomicReference<Exception> failure) {
    SessionWriter session = new SessionWriter(batch, queue.getFirst().change().sessionId());
    try {
      while (!queue.isEmpty() && System.nanoTime() - deadline < 0) {
        session.apply(queue.getFirst().change());
        queue.removeFirst();
      }
    } catch (IOException | RuntimeException e) {
      failure.compareAndSet(null, e);
    }
  }

  /** Looks no further back than an erasure or another incarnation, whose order must stand. */
  private static Optional<Due> dropSuperseded(Deque<Due> queue, Due next) {
    Iterator<Due> backwards = queue.descendingIterator();
    while (backwards.hasNext() && next.change() instanceof Change.Write write) {
      Due earlier = backwards.next();
      if (!(earlier.change() instanceof Change.Write old
          && old.incarnation().equals(write.incarnation())
          && earlier.partition().equals(next.partition()))) {
        break;
      }
      if (old.path().equals(write.path())) {
        backwards.remove();
        return Optional.of(earlier);
      }
    }
    return Optional.empty();
  }

  private static Thread writer(Runnable work) {
    Thread thread = new Thread(work, "precis-archive-writer");
    thread.setDaemon(true);
    return thread;
  }
}
