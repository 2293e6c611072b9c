package dev.precis.session;

import dev.precis.message.BadInputException;
import dev.precis.message.Weight;
import java.util.List;

/**
 * Begins a session from its image. The messages go through {@link Intake} again, so the header is
 * worked out and the limits are applied as for any others, and nothing derived is taken on trust.
 */
final class Revival {
  private final SessionImage image;

  /** The rows so far, which the draft reads before any store has them. */
  private final LocalSession rows;

  private final Draft draft;

  private Revival(SessionImage image, Rules rules, long now) {
    this.image = image;
    rows = new LocalSession(image.sessionId(), image.incarnation(), rules);
    draft = new Draft(image.sessionId(), rows.header(), rows, rules, now);
  }

  /** The first step of the restored session, or a {@link BadInputException}. */
  static Step of(SessionImage image, Rules rules, long now) {
    ImageCheck.check(image);
    return new Revival(image, rules, now).begin();
  }

  private Step begin() {
    Checkpoint last = image.last();
    long through = last == null ? 0 : last.range().throughSeq();
    draft.profile = image.profile();
    image.chain().forEach(checkpoint -> draft.head = draft.head.then(checkpoint));
    image.entries().forEach(entry -> takeAgain(entry, through));
    draft.lastSeq = Math.max(draft.lastSeq, through);
    draft.events = 1 + Math.max(draft.lastSeq, last == null ? 0 : last.timing().landedAfter());
    draft.step().effects().forEach(rows::store);
    if (last != null) {
      List<Entry> covered = rows.entries(last.recipe(), through);
      Weight saved = Shortening.carriedOver(last.recipe().shortened(), covered).saved();
      draft.context = draft.context.plus(Window.weightOf(last.summary())).minus(saved);
      emit(new Effect.Inherit(image.chain(), Context.of(last, covered)));
    }
    rememberIds();
    draft.tell(new Notice.Restored());
    if (draft.policy().persist()) {
      draft.flush();
    }
    if (image.pendingStem() != null) {
      String detail = "the cycle was in flight when the session was restored";
      Trigger trigger = new Trigger(Reason.MANUAL, detail, draft.policy().tokenBudget(), null);
      new Compaction(draft).resume(trigger, image.pendingStem(), true);
    }
    return draft.step();
  }

  private void takeAgain(Entry entry, long through) {
    draft.lastSeq = entry.seq() - 1;
    try {
      new Intake(draft)
          .take(
              new Event.Append(entry.message(), entry.pinned(), entry.checkpointId()),
              entry.origin());
    } catch (BadInputException refusal) {
      throw refusal.at("seq " + entry.seq());
    }
    if (entry.seq() <= through) {
      draft.turns = new Header.Turns(0, draft.turns.open(), draft.turns.assistantLast());
    }
  }

  /** A producer that sends its last events again after the break does not double them. */
  private void rememberIds() {
    List<Entry> entries = image.entries();
    RecentIds recent = new RecentIds();
    for (Entry entry :
        entries.subList(Math.max(0, entries.size() - RecentIds.WINDOW), entries.size())) {
      String eventId = entry.origin().eventId();
      if (eventId == null) {
        continue;
      }
      long id = Digest.brief(eventId);
      if (draft.remember(id, recent)) {
        recent.add(id);
      }
    }
  }

  private void emit(Effect effect) {
    draft.emit(effect);
    rows.store(effect);
  }
}
