package dev.precis.bench;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.precis.limits.CappedPrecis;
import java.io.IOException;
import java.time.Duration;
import java.util.LongSummaryStatistics;

/** An instance's memory through one phase of a run, looked at about once a second. */
final class MemorySamples {
  private final String phase;
  private final CappedPrecis precis;
  private final long start = System.nanoTime();
  private final LongSummaryStatistics resident = new LongSummaryStatistics();
  private final LongSummaryStatistics heap = new LongSummaryStatistics();
  private final LongSummaryStatistics jobs = new LongSummaryStatistics();

  MemorySamples(String phase, CappedPrecis precis) {
    this.phase = phase;
    this.precis = precis;
  }

  /** Waits for the next whole second of the phase, and looks. */
  void take() throws IOException, InterruptedException {
    Thread.sleep(1_000 - elapsed().toMillisPart());
    long residentNow = precis.residentBytes() / 1_000_000;
    long heapNow = precis.heapBytes() / 1_000_000;
    long jobsNow = (long) precis.metric("precis_jobs_pending");
    resident.accept(residentNow);
    heap.accept(heapNow);
    jobs.accept(jobsNow);
    if (resident.getCount() % 15 == 0) {
      System.err.printf(
          "%s, %d s: resident %d MB, heap %d MB, %.0f events, %d jobs, archive lag %.0f%n",
          phase,
          elapsed().toSeconds(),
          residentNow,
          heapNow,
          precis.metric("precis_events_total"),
          jobsNow,
          precis.metric("precis_archive_lag"));
    }
  }

  Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - start);
  }

  long peakResidentMb() {
    return resident.getMax();
  }

  ObjectNode addTo(ObjectNode report) {
    ObjectNode figures =
        report
            .putObject(phase)
            .put("seconds", elapsed().toSeconds())
            .put("peak_resident_mb", resident.getMax())
            .put("least_heap_mb", heap.getMin())
            .put("peak_heap_mb", heap.getMax())
            .put("peak_jobs_pending", jobs.getMax());
    System.err.println(phase + ": " + figures);
    return figures;
  }
}
