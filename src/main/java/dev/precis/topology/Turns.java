package dev.precis.topology;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;

/**
 * Runs one model role's attempts in order, a set number at once. Those that wait hold no thread.
 *
 * <p>An attempt begins with work for the CPU alone, which goes to a few threads. On threads of
 * their own, a burst of attempts would take the stream thread's core, and leave one idle after.
 */
final class Turns implements AutoCloseable {

  private final Queue<Attempt> waiting = new ArrayDeque<>();
  private final ExecutorService preparers;

  /** This pool reuses the thread that was busy last, so it keeps no more than the load needs. */
  private final ExecutorService finishers;

  private int free;

  Turns(int count, ThreadFactory threads) {
    int cores = Runtime.getRuntime().availableProcessors();
    this.preparers = Executors.newFixedThreadPool(Math.max(cores - 1, 1), threads);
    this.finishers = Executors.newCachedThreadPool(threads);
    this.free = count;
  }

  void add(Attempt attempt) {
    synchronized (this) {
      if (free == 0) {
        waiting.add(attempt);
        return;
      }
      free--;
    }
    begin(attempt);
  }

  /** Takes an attempt out of the queue; false if it has had its turn. */
  synchronized boolean drop(Attempt attempt) {
    return waiting.remove(attempt);
  }

  boolean isClosed() {
    return preparers.isShutdown();
  }

  @Override
  public void close() {
    synchronized (this) {
      waiting.clear();
    }
    preparers.shutdownNow();
    finishers.shutdownNow();
  }

  private void begin(Attempt attempt) {
    Runnable finish =
        guarded(
            attempt,
            () -> {
              attempt.finish();
              passTurn();
            });
    Runnable prepare =
        guarded(
            attempt,
            () -> {
              attempt.prepare();
              finishers.execute(finish);
            });
    guarded(attempt, () -> preparers.execute(prepare)).run();
  }

  /** Whatever goes wrong, even for want of a thread, the attempt ends and its turn goes on. */
  private Runnable guarded(Attempt attempt, Runnable step) {
    return () -> {
      try {
        step.run();
      } catch (RuntimeException | Error fault) {
        attempt.fail(fault);
        passTurn();
      }
    };
  }

  private void passTurn() {
    Attempt next;
    synchronized (this) {
      next = waiting.poll();
      if (next == null) {
        free++;
        return;
      }
    }
    begin(next);
  }
}
