package dev.precis.session;

import java.util.List;
import java.util.Locale;

/** Makes a window into the plan of a session's next cycle. */
record Planning(Draft draft) {

  String nextStem() {
    return String.format(
        Locale.ROOT, "%03d-%s", draft.head.number() + 1, Checkpoint.stampOf(draft.now));
  }

  boolean worthShortening(Trigger trigger, Window window) {
    Policy policy = draft.policy();
    Shortening before = Shortening.carriedOver(draft.recipe().shortened(), window.entries());
    Shortening after = before.toFit(window.tokens(), trigger.budget(), window.entries(), policy);
    long saved = policy.tokens(after.saved().minus(before.saved()));
    return saved > 0
        && !window.partial()
        && (saved * 20 >= window.tokens() || window.tokens() - saved <= trigger.budget());
  }

  /** Fixes the range, and archives the snapshot before any model is called. */
  Plan plan(Trigger trigger, Window window, Recipe recipe, String stem, boolean recut) {
    Policy policy = draft.policy();
    Header header = draft.header();
    int number = draft.head.number() + 1;
    Log snapshot = Log.of(draft.lastCheckpoint(), window.entries());
    Checkpoint.Range range =
        new Checkpoint.Range(draft.recipe().tailFrom(), recipe.tailFrom() - 1, window.throughSeq());
    String id =
        Checkpoint.idOf(
            draft.sessionId, draft.incarnation, number, draft.head.id(), range, snapshot.digest());
    draft.tell(
        new Notice.Triggered(
            id,
            trigger.reason(),
            policy.strategy(),
            trigger.detail(),
            header.messages(),
            header.tokens(policy)));
    if (policy.persist()) {
      draft.emit(new Effect.ArchiveSnapshot(stem, snapshot));
    }
    List<Entry> folded = Cut.foldedBy(recipe, window.entries());
    return new Plan(
        id,
        number,
        trigger,
        policy,
        range,
        recipe,
        stem,
        snapshot.digest(),
        window.partial(),
        window.foldedTokens() + window.summaryTokens(),
        window.summaryBudget(trigger, policy),
        draft.turns.ended(),
        draft.now,
        draft.events,
        recut,
        new Plan.Taken(
            Tally.of(folded),
            (int) folded.stream().filter(Entry::anchored).count(),
            window.tokens(),
            Tally.of(draft.entries(recipe, range.toSeq())).bytes()));
  }
}
