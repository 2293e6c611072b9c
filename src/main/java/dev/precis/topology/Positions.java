package dev.precis.topology;

import dev.precis.session.Notice;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;

/**
 * How far this instance has committed each partition of the input, for those who wait to read what
 * they wrote or to hear an outcome. It is kept in memory, so it adds no write to an event.
 */
final class Positions {
  private final List<Partition> partitions;

  Positions(int count) {
    partitions = Stream.generate(Partition::new).limit(count).toList();
  }

  int count() {
    return partitions.size();
  }

  Partition of(int partition) {
    return partitions.get(partition);
  }

  /** One partition. Offsets are those of the last record, and -1 before any. */
  static final class Partition {
    private final NavigableMap<Long, CompletableFuture<Void>> waiting = new TreeMap<>();
    private final Map<String, CompletableFuture<Notice.Outcome>> expected =
        new ConcurrentHashMap<>();
    private final Queue<Runnable> onCommit = new ConcurrentLinkedQueue<>();
    private volatile long read = -1;
    private volatile long backlogEnd;
    private long committed = -1;

    void read(long offset) {
      read = offset;
    }

    /** Notes the offset that the task must reach to have caught up; 0 if it is not behind. */
    void backlogEndsAt(long end) {
      backlogEnd = end;
    }

    boolean isCatchingUp() {
      return backlogEnd - (read + 1) > Progress.MARKER;
    }

    /** The task stops or starts. Its stores may be rolled back or rebuilt, so nothing is known. */
    synchronized void restart() {
      read = -1;
      committed = -1;
      onCommit.clear();
    }

    /**
     * Takes an offset that the group had committed before the current record was sent. It counts
     * only once this task has committed too: a former owner cannot, and its stores are behind.
     */
    void reached(long offset) {
      onCommit.add(() -> committed(offset));
    }

    void commit() {
      committed(read);
      for (Runnable news = onCommit.poll(); news != null; news = onCommit.poll()) {
        news.run();
      }
    }

    private void committed(long offset) {
      List<CompletableFuture<Void>> reached;
      synchronized (this) {
        committed = Math.max(committed, offset);
        Map<Long, CompletableFuture<Void>> due = waiting.headMap(committed, true);
        reached = List.copyOf(due.values());
        due.clear();
      }
      reached.forEach(waiter -> waiter.complete(null));
    }

    /** Waits for the record at this offset to be committed; false if the time runs out first. */
    boolean await(long offset, Duration patience) throws InterruptedException {
      CompletableFuture<Void> waiter;
      synchronized (this) {
        if (committed >= offset) {
          return true;
        }
        waiter = waiting.computeIfAbsent(offset, unused -> new CompletableFuture<>());
      }
      return within(patience, waiter);
    }

    /**
     * Whether the task has read nothing since it started, so that only Kafka knows its position.
     */
    boolean idleSinceStart() {
      return read < 0;
    }

    AwaitedOutcome expectOutcome() {
      return new AwaitedOutcome(expected);
    }

    /** Keeps an outcome that somebody waits for until the commit. */
    void told(Notice.Outcome outcome) {
      CompletableFuture<Notice.Outcome> waiter =
          outcome.requestId() == null ? null : expected.get(outcome.requestId());
      if (waiter != null) {
        onCommit.add(() -> waiter.complete(outcome));
      }
    }
  }

  static boolean within(Duration patience, Future<?> waiter) throws InterruptedException {
    try {
      waiter.get(patience.toNanos(), TimeUnit.NANOSECONDS);
      return true;
    } catch (ExecutionException | TimeoutException notYet) {
      return false;
    }
  }
}
