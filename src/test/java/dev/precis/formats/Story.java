package dev.precis.formats;

import static dev.precis.testing.Messages.assistant;
import static dev.precis.testing.Messages.calls;
import static dev.precis.testing.Messages.chat;
import static dev.precis.testing.Messages.result;
import static dev.precis.testing.Messages.system;
import static dev.precis.testing.Messages.user;
import static dev.precis.testing.Messages.words;
import static dev.precis.testing.Stack.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.precis.limits.Talk;
import dev.precis.message.Message;
import dev.precis.session.Entry;
import dev.precis.session.Envelope;
import dev.precis.session.Event;
import dev.precis.session.Fold;
import dev.precis.session.Origin;
import dev.precis.session.Result;
import dev.precis.session.SessionImage;
import dev.precis.testing.Stack;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/**
 * Sessions that between them leave every kind of row and record. Their ids all have partition 0 of
 * 2 as their home, so that one task's state holds them all.
 */
final class Story {
  static final List<String> SETTINGS =
      List.of(
          "profiles.brief.protect_recent=2",
          "retry.initial=5m",
          // Neither the archive's topic nor the rehome topic may be trimmed before it is read.
          "archive.sink=external",
          "kafka.repartition.purge.interval.ms=3600000");

  /** The session {@code restoring} gets only the first of these. */
  static final List<Event.Restore> RESTORE =
      new SessionImage("restoring", "elsewhere", null, List.of(), List.of(carriedOver()), null)
          .parts(200);

  private final Stack stack;
  private int events;

  Story(Stack stack) {
    this.stack = stack;
  }

  /** A session's instructions say what becomes of its summary. */
  static Result summarize(Fold fold) {
    String fate = fold.anchors().get(0).plain();
    if (fate.equals("Hang.")) {
      try {
        new CountDownLatch(1).await();
      } catch (InterruptedException stopped) {
        Thread.currentThread().interrupt();
      }
    }
    return fate.equals("Be brief.")
        ? Stack.BRIEF.summarize(fold)
        : new Result.Failed(Result.Cause.RATE_LIMITED, "slow down", 7_000);
  }

  void tell() {
    foldedThenShortened();
    withAJob("waiting", "Hang.");
    withAJob("unanswered", "Fail.");
    awaitOutcomes("unanswered", 1);
    stack.send("erased", List.of(user("Forget this."))).send("erased", next(new Event.Delete()));
    stack.send("restoring", new Envelope(RESTORE.get(0)));
    stack.send(null, "held".getBytes(UTF_8), "not an event".getBytes(UTF_8));
    // Enough ids to fill a block.
    for (int i = 0; i < 130; i++) {
      stack.send("parked", next(new Event.TurnEnd()));
    }
    stack.send("parked", List.of(user("First."))).awaitApplied();
    for (String id : List.of("tents", "waiting", "unanswered", "parked")) {
      eventually(() -> assertThat(stack.header(id).unflushed()).isFalse());
    }
  }

  private void foldedThenShortened() {
    stack.send("tents", next(new Event.Configure("brief")));
    say("tents", Talk.OPENAI);
    stack.send("tents", next(new Event.Append(user("Never book a café."), true, null)));
    say("tents", Talk.ANTHROPIC);
    stack.send("tents", next(new Event.Compact(true, "stock", null)));
    awaitOutcomes("tents", 1);

    say("tents", List.of(user("List them."), calls("c3"), result("c3", words("The list.", 900))));
    stack.send("tents", next(new Event.Compact(false, null, 500)));
    awaitOutcomes("tents", 2);

    byte[] stray = stack.wire().writeEvent(next(new Event.Append(assistant("One more look."))));
    stack.send(1, "tents".getBytes(UTF_8), stray);
    eventually(() -> assertThat(stack.header("tents").lastSeq()).isEqualTo(15));
    stack.send("tents", next(new Event.Invoke("c4", "stock", "{\"item\":\"pegs\"}", null)));
  }

  private void withAJob(String id, String instructions) {
    say(id, List.of(system(instructions)));
    say(id, chat(1, 5));
    stack.send(id, next(new Event.Compact(true, null, null)));
  }

  private void say(String id, List<Message> messages) {
    messages.forEach(message -> stack.send(id, next(new Event.Append(message))));
  }

  private Envelope next(Event event) {
    return new Envelope("e" + ++events, event);
  }

  private void awaitOutcomes(String id, int count) {
    eventually(() -> assertThat(stack.outcomes(id)).hasSize(count));
  }

  private static Entry carriedOver() {
    Message message = user("Carried over.");
    return new Entry(
        1, new Origin(3, 4, null), message, false, null, Entry.Outline.of(message, List.of()));
  }
}
