package dev.precis.topology;

import dev.precis.session.Result;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One attempt at a job, from its place in a queue to its result. Once it has begun it outlives its
 * task, so that a summary that is paid for is delivered. It holds its text no longer than it must.
 */
final class Attempt {
  private static final Logger log = LoggerFactory.getLogger(Attempt.class);

  private final int number;
  private final Turns turns;
  private final CompletableFuture<Result> result = new CompletableFuture<>();

  /** Gives the step that follows it. */
  private @Nullable Supplier<Supplier<Result>> preparation;

  private @Nullable Supplier<Result> rest;
  private @Nullable Thread thread;

  Attempt(int number, Turns turns, Supplier<Supplier<Result>> preparation) {
    this.number = number;
    this.turns = turns;
    this.preparation = preparation;
  }

  int number() {
    return number;
  }

  /** Ends with a result, unless it is cancelled. */
  CompletableFuture<Result> result() {
    return result;
  }

  /** Cancels it, unless it has had its turn. */
  void withdraw() {
    if (turns.drop(this)) {
      result.cancel(false);
    }
  }

  void cancel() {
    turns.drop(this);
    result.cancel(false);
    synchronized (this) {
      if (thread != null) {
        thread.interrupt();
      }
    }
  }

  /** The first step, which never waits. */
  void prepare() {
    Supplier<Supplier<Result>> step = preparation;
    preparation = null;
    if (step != null && !result.isDone()) {
      rest = step.get();
    }
  }

  /** The second step, which waits for the model. */
  void finish() {
    Supplier<Result> step = rest;
    rest = null;
    Result outcome;
    runsOn(Thread.currentThread());
    try {
      if (step == null || result.isDone()) {
        return;
      }
      outcome = step.get();
    } finally {
      runsOn(null);
    }
    result.complete(outcome);
  }

  /** A step threw, or could not be given a thread. */
  void fail(Throwable fault) {
    rest = null;
    if (!turns.isClosed()) {
      log.error("The summarizer broke", Trace.of(fault));
    }
    result.complete(
        new Result.Failed(Result.Cause.INTERNAL_ERROR, "the summarizer broke; see the log"));
  }

  private synchronized void runsOn(@Nullable Thread current) {
    thread = current;
  }
}
