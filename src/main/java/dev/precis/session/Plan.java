package dev.precis.session;

/**
 * What a compaction will do, fixed when it starts.
 *
 * @param id made from the session, its incarnation, the parent, the range and the snapshot's digest
 * @param recipe the new context, before any result is shortened
 * @param snapshot the digest of the snapshot file
 * @param partial whether {@code max_job_bytes} left messages unread
 * @param replacedTokens see {@link Fold}
 * @param budgetTokens see {@link Fold}
 * @param turns the turns that had ended, which no longer count once it lands
 * @param recut see {@link Checkpoint.Timing}
 */
public record Plan(
    String id,
    int number,
    Trigger trigger,
    Policy policy,
    Checkpoint.Range range,
    Recipe recipe,
    String stem,
    String snapshot,
    boolean partial,
    long replacedTokens,
    long budgetTokens,
    int turns,
    long triggeredAt,
    long startedAfter,
    boolean recut,
    Taken taken) {

  /**
   * What the cut takes away, summed up so that the folded rows need not be read again.
   *
   * @param anchors how many of the folded messages are repeated instructions
   * @param tokensBefore what the snapshot's context weighs
   * @param keptBytes the size of the messages before the cut that stay
   */
  public record Taken(Tally folded, int anchors, long tokensBefore, long keptBytes) {
    /** The size of all that an attempt reads. */
    public long passedBytes() {
      return folded.bytes() + keptBytes;
    }
  }
}
