package dev.precis.audit;

import static dev.precis.audit.Proof.span;

import dev.precis.archive.Layout;
import dev.precis.audit.Finding.Kind;
import dev.precis.session.Checkpoint;
import dev.precis.session.Entry;
import dev.precis.wire.Topics;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One incarnation's records on the topics, against what its folder holds. */
final class Comparison {
  private final Proof proof;
  private final Circumstances around;
  private final Topics topics;
  private final BitSet published = new BitSet();
  private final BitSet unpersisted = new BitSet();

  /** The first difference in each file, by its path. */
  private final Map<String, String> differences = new LinkedHashMap<>();

  private @Nullable Checkpoint firstAbsent;
  private boolean absentIsDue;
  private long messages;
  private long compared;
  private long lastSeq;
  private long dueSeq;
  private boolean restored;
  private boolean deleted;
  private boolean erasureIsDue;

  /** What decides whether the archive should by now have all that the topics have. */
  record Circumstances(
      Topics topics,
      boolean sinkCaughtUp,
      boolean serviceKeepsUp,
      boolean everyPolicyPersists,
      boolean checkpointsExpired) {}

  Comparison(Proof proof, Circumstances around) {
    this.proof = proof;
    this.around = around;
    this.topics = around.topics();
  }

  /** A message is due once a flush must have followed it. */
  void message(Entry entry, boolean due) {
    long seq = entry.seq();
    messages++;
    lastSeq = Math.max(lastSeq, seq);
    dueSeq = due ? Math.max(dueSeq, seq) : dueSeq;
    long archived = proof.fingerprints.get(seq);
    if (archived != Fingerprints.NONE) {
      compared++;
      if (archived != Fingerprints.of(entry)) {
        differences.putIfAbsent(
            sourceOf(seq), "seq " + seq + " differs from its record on " + topics.messages());
      }
    }
  }

  void checkpoint(Checkpoint checkpoint, boolean due) {
    published.set(checkpoint.number());
    // A restore publishes only the live messages, and the last may have been folded.
    lastSeq = Math.max(lastSeq, checkpoint.range().toSeq());
    Proof.Link link = proof.links.get(checkpoint.number());
    if (link != null && !link.chain().equals(checkpoint.chain())) {
      differences.put(
          Layout.meta(link.stem()),
          "was rewritten: its chain digest is not the one on " + topics.compacted());
    } else if (link == null && !checkpoint.policy().persist()) {
      unpersisted.set(checkpoint.number());
    } else if (link == null && firstAbsent == null) {
      firstAbsent = checkpoint;
      absentIsDue = due;
    }
  }

  void restored() {
    restored = true;
  }

  void deleted(boolean due) {
    deleted = true;
    erasureIsDue = due;
  }

  void conclude() {
    proof.findings.removeIf(finding -> finding.kind() == Kind.TAIL && compared == proof.messages);
    if (deleted) {
      if (proof.found) {
        lagging(erasureIsDue, "", "is still there, though the session was deleted");
      }
      return;
    }
    excuseGaps();
    // What the files alone have shown to be wrong is not told twice.
    Set<String> named =
        proof.findings.stream()
            .filter(Finding::isFault)
            .map(Finding::file)
            .collect(Collectors.toSet());
    differences.forEach((path, detail) -> proof.add(Kind.FAULT, path, detail));
    if (firstAbsent != null) {
      String meta = Layout.meta(firstAbsent.stem());
      if (!named.contains(proof.folder + "/" + meta)) {
        lagging(
            absentIsDue,
            proof.found ? meta : "",
            "is missing, though %s has checkpoint %d"
                .formatted(topics.compacted(), firstAbsent.number()));
      }
    } else if (lastSeq > proof.lastSeq() && named.isEmpty()) {
      concludeTail();
    }
    concludeUnpublished();
  }

  private void excuseGaps() {
    for (Proof.Gap gap : proof.gaps) {
      if (unpersisted.nextClearBit(gap.first()) > gap.last()) {
        proof.findings.remove(gap.fault());
        proof.addAt(
            Kind.NOT_PERSISTED,
            gap.fault().file(),
            "persist was off for " + span("checkpoint", gap.first(), gap.last()));
      }
    }
  }

  private void concludeTail() {
    String path = proof.found ? Layout.CURRENT : "";
    String detail =
        "%s %s, which %s has"
            .formatted(
                proof.found ? "lacks" : "is missing, and with it",
                span("seq", proof.lastSeq() + 1, lastSeq),
                topics.messages());
    if (!unpersisted.isEmpty() && unpersisted.length() == published.length()) {
      proof.add(Kind.NOT_PERSISTED, path, detail + "; persist was off at its last checkpoint");
    } else if (!around.everyPolicyPersists()) {
      proof.add(Kind.NOT_PERSISTED, path, detail + "; its policy may not persist");
    } else if (!around.serviceKeepsUp()) {
      proof.add(
          Kind.BEHIND,
          path,
          detail + "; no instance is seen that has caught up, and so would flush them");
    } else {
      lagging(dueSeq > proof.lastSeq(), path, detail);
    }
  }

  /** Only a topic's oldest records expire, so what follows one that is there must be there too. */
  private void concludeUnpublished() {
    if (messages > 0 && proof.lastSeq() > lastSeq) {
      String extra = span("seq", lastSeq + 1, proof.lastSeq());
      proof.add(
          Kind.FAULT,
          sourceOf(lastSeq + 1),
          "holds %s, which %s never had".formatted(extra, topics.messages()));
    } else if (compared < proof.messages) {
      notOnTopic(proof.messages - compared, proof.messages + " messages", topics.messages());
    }
    int first = published.isEmpty() ? Integer.MAX_VALUE : published.nextSetBit(0);
    int absent = 0;
    for (Map.Entry<Integer, Proof.Link> link : proof.links.entrySet()) {
      if (published.get(link.getKey())) {
        continue;
      }
      if (link.getKey() > first
          || (published.isEmpty()
              && messages > 0
              && messages == lastSeq
              && !around.checkpointsExpired())) {
        String meta = Layout.meta(link.getValue().stem());
        proof.add(Kind.FAULT, meta, "is a checkpoint that " + topics.compacted() + " never had");
      } else {
        absent++;
      }
    }
    if (absent > 0) {
      notOnTopic(absent, proof.links.size() + " checkpoints", topics.compacted());
    }
  }

  private void notOnTopic(long count, String all, String topic) {
    String why =
        restored
            ? "came with a restore or a fork, and never were on %s"
            : "are not on %s: they have expired, or came from another cluster";
    proof.add(
        restored ? Kind.RESTORED : Kind.EXPIRED,
        "",
        "%d of its %s %s".formatted(count, all, why.formatted(topic)));
  }

  private void lagging(boolean due, String path, String detail) {
    if (!around.sinkCaughtUp()) {
      proof.add(Kind.BEHIND, path, detail + "; the sink is not seen to have caught up");
    } else if (due) {
      proof.add(Kind.FAULT, path, detail);
    } else {
      proof.add(Kind.BEHIND, path, detail + "; it is too soon to expect otherwise");
    }
  }

  private String sourceOf(long seq) {
    return proof.sources.ceilingEntry(seq).getValue();
  }
}
