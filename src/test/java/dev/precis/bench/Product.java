package dev.precis.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.precis.session.Notice;
import dev.precis.summary.Summarizers;
import dev.precis.topology.Service;
import dev.precis.wire.ArchivePart;
import dev.precis.wire.Wire;
import java.util.List;
import java.util.stream.IntStream;

/** Précis, with the sink off. */
final class Product implements Contender {
  final Service service;
  private final Trial trial;

  Product(Trial trial) {
    this.trial = trial;
    service =
        Service.start(
            trial.settings.service(),
            trial.layout,
            trial.wire,
            Summarizers.of(trial.settings.models()));
    service.awaitRunning();
  }

  int pendingJobs() {
    return jobsByPartition().sum();
  }

  @Override
  public boolean isIdle() {
    service.throwIfDead();
    return jobsByPartition().allMatch(jobs -> jobs == 0);
  }

  @Override
  public long check(long events) {
    long compactions = trial.count(trial.topics().compacted(), value -> true);
    assertThat(trial.count(trial.topics().messages(), value -> true)).isEqualTo(events);
    assertThat(trial.count(trial.topics().deadLetters(), value -> true)).isZero();
    assertThat(trial.count(trial.topics().notices(), this::isFailure)).isZero();
    assertThat(trial.count(trial.topics().archive(), Product::endsASnapshot))
        .isEqualTo(compactions);
    return compactions;
  }

  /** Asking costs CPU, so a partition is asked only when the stream gets to it. */
  private IntStream jobsByPartition() {
    return IntStream.range(0, trial.layout.partitions())
        .map(partition -> service.sessions().jobs(List.of(partition)).size());
  }

  private boolean isFailure(byte[] value) {
    return trial.wire.readTold(value).notice() instanceof Notice.Outcome outcome
        && outcome.kind() == Notice.Outcome.Kind.FAILED;
  }

  private static boolean endsASnapshot(byte[] value) {
    ArchivePart part = Wire.readArchivePart(value);
    return part.part() == part.parts() && part.path().matches("archive/.*\\.jsonl");
  }

  @Override
  public void close() {
    service.close();
  }
}
