package dev.precis.bench;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.OperatingSystemMXBean;
import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.LongStream;

/**
 * What one run cost, from when its topology was running until its last output was committed.
 *
 * @param cpuMicros of the application's process, for each event
 * @param serverCpuMicros the same of the broker and the scripted model
 * @param allocatedBytes on the heap, for each event
 * @param writtenBytes to every topic, changelogs included, compressed, for each event
 * @param heapMegabytes live at the end, the corpus included
 */
record Figures(
    long eventsPerSecond,
    double cpuMicros,
    double serverCpuMicros,
    long allocatedBytes,
    long writtenBytes,
    long heapMegabytes,
    long compactions) {

  /** Runs a topology over an input that is already on its topic. */
  static Figures measure(Trial trial, Function<Trial, Contender> start, long events)
      throws InterruptedException {
    System.gc();
    Meter spent;
    long heap;
    Contender contender = start.apply(trial);
    try (contender) {
      Meter before = Meter.read(trial.servers);
      awaitEnd(trial, contender, events);
      spent = Meter.read(trial.servers).since(before);
      heap = liveHeap() >> 20;
    }
    return new Figures(
        events * 1_000_000_000 / spent.nanos(),
        Math.round(spent.cpuNanos() / 100.0 / events) / 10.0,
        Math.round(spent.serverCpuNanos() / 100.0 / events) / 10.0,
        spent.allocated() / events,
        trial.servers.bytesIn(trial.name) / events,
        heap,
        contender.check(events));
  }

  static Figures median(List<Figures> runs) {
    return runs.stream()
        .sorted(Comparator.comparingLong(Figures::eventsPerSecond))
        .toList()
        .get(runs.size() / 2);
  }

  static void awaitEnd(Trial trial, Contender contender, long events) throws InterruptedException {
    Instant limit = Instant.now().plus(Duration.ofMinutes(10));
    assertThat(endsBy(limit, trial, contender, events)).as("the run ends").isTrue();
  }

  /** Waits until all is committed and no job is left; false if the limit comes first. */
  static boolean endsBy(Instant limit, Trial trial, Contender contender, long events)
      throws InterruptedException {
    long start = System.nanoTime();
    for (long done = trial.committed();
        done < events || !contender.isIdle();
        done = trial.committed()) {
      if (Instant.now().isAfter(limit)) {
        return false;
      }
      // Asking costs CPU, so it is done seldom until the end is near.
      long millis = (System.nanoTime() - start) / 1_000_000;
      long millisLeft = millis * (events - done) / Math.max(done, 1);
      Thread.sleep(
          Math.max(Math.max(15, millis / 1_000), Math.min(millisLeft / 3, done == 0 ? 50 : 500)));
    }
    return true;
  }

  /** The least of three, since the JVM skips a collection while lz4 is at work. */
  private static long liveHeap() {
    return LongStream.generate(
            () -> {
              System.gc();
              return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
            })
        .limit(3)
        .min()
        .orElseThrow();
  }

  private record Meter(long nanos, long cpuNanos, long serverCpuNanos, long allocated) {
    static Meter read(Servers servers) {
      ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
      return new Meter(
          System.nanoTime(),
          ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
              .getProcessCpuTime(),
          servers.cpu().toNanos(),
          LongStream.of(threads.getThreadAllocatedBytes(threads.getAllThreadIds()))
              .filter(bytes -> bytes > 0)
              .sum());
    }

    Meter since(Meter start) {
      return new Meter(
          nanos - start.nanos,
          cpuNanos - start.cpuNanos,
          serverCpuNanos - start.serverCpuNanos,
          allocated - start.allocated);
    }
  }
}
