package dev.precis.audit;

import dev.precis.archive.Archive;
import dev.precis.archive.Layout;
import dev.precis.archive.Owner;
import dev.precis.archive.SessionFolder;
import dev.precis.client.OutputReader;
import dev.precis.session.Notice;
import dev.precis.session.Policy;
import dev.precis.wire.Output;
import dev.precis.wire.Topics;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/**
 * Compares an archive with the topics, while both are being written.
 *
 * <p>It marks the topics' ends and waits for the sink; then the archive is read; then the topics,
 * to their new ends. So all that was before the marks must be in the archive, and all that is in
 * the archive must be on the topics, unless it has expired.
 */
final class TopicAudit implements AutoCloseable {
  private final Topics topics;
  private final OutputReader reader;
  private final Map<TopicPartition, Long> marks;
  private final Comparison.Circumstances circumstances;
  private final long flushedBefore;
  private final Map<Owner, Comparison> comparisons = new LinkedHashMap<>();

  /** To be made before the archive is read. An empty set of ids means all. */
  TopicAudit(LiveTopics live, Set<String> sessionIds, Duration patience) {
    topics = live.settings().topics();
    reader =
        new OutputReader(
            live.source(),
            List.of(topics.notices(), topics.compacted(), topics.messages()),
            sessionIds);
    try {
      flushedBefore =
          System.currentTimeMillis() - live.settings().flushInterval().plus(patience).toMillis();
      marks = reader.ends();
      boolean keepsUp = live.serviceKeepsUp(patience);
      circumstances =
          new Comparison.Circumstances(
              topics,
              LiveTopics.awaitSink(live.settings(), patience),
              keepsUp,
              live.settings().rules().policies().allMatch(Policy::persist),
              reader.hasExpired(topics.compacted()));
    } catch (RuntimeException failure) {
      reader.close();
      throw failure;
    }
  }

  /** Adds to the proofs' findings, and gives proofs for the incarnations that have no folder. */
  List<Proof> compare(Archive archive, List<Proof> proofs) throws IOException {
    List<Proof> absent = new ArrayList<>();
    for (Proof proof : proofs) {
      if (proof.owner != null) {
        comparisons.putIfAbsent(proof.owner, new Comparison(proof, circumstances));
      }
    }
    reader.readToEnd(read -> take(read, absent));
    // Topics expire by segment, so the notice of a deletion can go before the session's messages.
    for (Proof none : absent) {
      if (none.owner != null && SessionFolder.isErased(archive, none.owner)) {
        of(none.owner, absent).deleted(true);
      }
    }
    comparisons.values().forEach(Comparison::conclude);
    return absent;
  }

  @Override
  public void close() {
    reader.close();
  }

  private void take(OutputReader.Read read, List<Proof> absent) {
    boolean marked = read.offset() < marks.getOrDefault(read.partition(), 0L);
    if (read.output() instanceof Output.Accepted accepted) {
      of(new Owner(accepted.sessionId(), accepted.incarnation()), absent)
          .message(accepted.entry(), marked && read.timestamp() < flushedBefore);
    } else if (read.output() instanceof Output.Compacted compacted) {
      of(new Owner(compacted.sessionId(), compacted.incarnation()), absent)
          .checkpoint(compacted.checkpoint(), marked);
    } else if (read.output() instanceof Output.Told told) {
      Owner owner = new Owner(told.sessionId(), told.incarnation());
      if (told.notice() instanceof Notice.Deleted) {
        of(owner, absent).deleted(marked);
      } else if (told.notice() instanceof Notice.Restored) {
        of(owner, absent).restored();
      }
    }
  }

  private Comparison of(Owner owner, List<Proof> absent) {
    return comparisons.computeIfAbsent(
        owner,
        unused -> {
          Proof none = new Proof(Layout.folderOf(owner.sessionId()));
          none.owner = owner;
          absent.add(none);
          return new Comparison(none, circumstances);
        });
  }
}
