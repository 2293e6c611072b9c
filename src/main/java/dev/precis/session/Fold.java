package dev.precis.session;

import dev.precis.message.Message;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a summarizer is given for one attempt. Messages are originals, oldest first.
 *
 * @param previous the summary that the new one replaces
 * @param messages all that must be shown to the model: the folded messages and, in their places,
 *     those among them that the context keeps, such as the current request
 * @param anchors the instructions and pins, which stay in the context and are not summarized
 * @param focus what a manual request asked the summary to dwell on
 * @param replacedTokens what the folded messages and the previous summary weigh; a summary whose
 *     whole content is not below this is refused
 * @param budgetTokens the most that the summary's whole content should take, ledger included;
 *     always below {@code replacedTokens}
 */
public record Fold(
    @Nullable Summary previous,
    List<Message> messages,
    List<Message> anchors,
    @Nullable String focus,
    Policy policy,
    long replacedTokens,
    long budgetTokens) {

  /** The fold of a plan, from entries that reach at least to its cut. */
  static Fold of(Plan plan, @Nullable Summary previous, List<Entry> entries, Policy policy) {
    List<Message> messages = new ArrayList<>();
    List<Message> anchors = new ArrayList<>();
    for (Entry entry : entries) {
      if (entry.seq() <= plan.range().toSeq()) {
        (entry.anchored() ? anchors : messages).add(entry.message());
      }
    }
    return new Fold(
        previous,
        messages,
        anchors,
        plan.trigger().focus(),
        policy,
        plan.replacedTokens(),
        plan.budgetTokens());
  }
}
