package dev.precis.session;

import static dev.precis.testing.Messages.assistant;
import static dev.precis.testing.Messages.chat;
import static dev.precis.testing.Messages.system;
import static dev.precis.testing.Messages.toolRounds;
import static dev.precis.testing.Messages.user;
import static dev.precis.testing.Messages.words;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.fasterxml.jackson.databind.JsonNode;
import dev.precis.message.Format;
import dev.precis.message.Json;
import dev.precis.message.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class JobTest {
  private static final Result OUTAGE = new Result.Failed(Result.Cause.MODEL_ERROR, "HTTP 500");

  private final Scenario scenario = Scenario.with("message_threshold", 10).hold().add(chat(1, 6));

  @Test
  void messagesThatArriveWhileTheModelIsHeldFollowTheKeptOnes() {
    scenario.add(user("a"), assistant("b"), user("c")).release();

    assertThat(scenario.seqs()).containsExactly(0L, 9L, 10L, 11L, 12L, 13L, 14L, 15L);
    assertThat(scenario.folds.get(0).messages()).isEqualTo(chat(1, 4));
  }

  @Test
  void aPlanKnowsTheBytesThatAnAttemptReadsEvenThoseThatWeighFewTokens() {
    Message picture =
        Message.of(
            Format.OPENAI,
            Json.parse(
                "{\"role\":\"user\",\"content\":[{\"type\":\"image_url\",\"image_url\":{\"url\":\"data:image/png;base64,"
                    + "A".repeat(500_000)
                    + "\"}}]}"));
    Scenario pinned = Scenario.with("message_threshold", 10).hold().pin(picture).add(chat(1, 5));

    long folded = chat(1, 3).stream().mapToLong(message -> message.json().size()).sum();
    assertThat(pinned.effects(Effect.Schedule.class).get(0).job().plan().taken().passedBytes())
        .isEqualTo(picture.json().size() + folded);
  }

  @Test
  void turnsThatEndWhileTheModelIsHeldStartNoSecondJob() {
    assertThat(scenario.add(chat(7, 3)).effects(Effect.Schedule.class)).hasSize(1);
  }

  @Test
  void thresholdsAreCheckedAgainAfterAResult() {
    assertThat(scenario.add(chat(7, 6)).release().checkpoints()).hasSize(2);
  }

  @Test
  void aCompactionTellsOfItselfInOrderAndArchivesTheSnapshotFirst() {
    assertThat(scenario.effects(Effect.ArchiveSnapshot.class))
        .extracting(Effect.ArchiveSnapshot::stem)
        .containsExactly("001-20260410-142301");

    assertThat(scenario.release().notices(Notice.class))
        .extracting(notice -> notice.getClass().getSimpleName())
        .containsExactly("Triggered", "Status", "ModelRequest", "Thinking", "Status", "Outcome");
  }

  @Test
  void checkpointsChainByIdAndDigest() {
    scenario.release().add(chat(7, 3));

    Checkpoint first = scenario.checkpoints().get(0);
    Checkpoint second = scenario.last();
    assertThat(second.parentId()).isEqualTo(first.id());
    assertThat(Checkpoint.numberIn(second.id())).isEqualTo(2);
    assertThat(second.digests())
        .isEqualTo(
            new Checkpoint.Digests(
                Digest.of(scenario.effects(Effect.ArchiveSnapshot.class).get(1).log().bytes()),
                Digest.of(second.summary().content()),
                first.chain()));
    JsonNode written = Json.of(second).tree();
    assertThat(Checkpoint.chainOf(written)).isEqualTo(second.chain());
    assertThat(Checkpoint.read(written, second.summary())).isEqualTo(second);
  }

  @Test
  void nothingIsArchivedWithoutPersist() {
    Scenario unsaved = Scenario.with("persist", false).add(chat(1, 30)).apply(new Input.Flush());

    assertThat(unsaved.checkpoints()).hasSize(1);
    assertThat(unsaved.effects)
        .doesNotHaveAnyElementsOfTypes(
            Effect.ArchiveSnapshot.class, Effect.ArchiveCurrent.class, Effect.FlushLater.class);
  }

  @Test
  void aFailureLeavesTheHistoryAloneAndIsTriedAgain() {
    assertThat(scenario.answer(OUTAGE).context()).isEqualTo(chat(1, 6));

    assertThat(scenario.retry().release().outcomes())
        .containsExactly("failed model_error", "compacted message_count");
  }

  @Test
  void theWaitDoublesUpToItsCap() {
    List<Long> waits = new ArrayList<>();
    for (int attempt = 0; attempt < 100; attempt++) {
      waits.add(scenario.answer(OUTAGE).job().retryAt() - scenario.now);
      scenario.retry();
    }

    assertThat(waits).isSorted();
    assertThat(waits.get(0)).isBetween(750L, 1_000L);
    assertThat(waits.get(3)).isBetween(6_000L, 8_000L);
    assertThat(waits.get(99)).isBetween(225_000L, 300_000L);
    assertThat(scenario.effects(Effect.ArchiveSnapshot.class)).hasSize(1);
  }

  @Test
  void theWaitIsAsLongAsTheProviderAsksOrAnOperatorNeeds() {
    scenario.answer(new Result.Failed(Result.Cause.RATE_LIMITED, "HTTP 429", 42_000));
    assertThat(scenario.job().retryAt() - scenario.now).isEqualTo(42_000);

    scenario.retry().answer(new Result.Failed(Result.Cause.MISCONFIGURED, "bad key"));
    assertThat(scenario.job().retryAt() - scenario.now).isGreaterThanOrEqualTo(225_000);
  }

  @Test
  void aSummaryThatIsNoShorterIsRefusedWhoeverWroteIt() {
    scenario.answer(Scenario.written(words("Long", 200)));

    assertThat(scenario.outcomes()).containsExactly("failed summary_too_long");
    assertThat(scenario.context()).isEqualTo(chat(1, 6));
  }

  @Test
  void aRangeThatGaveABadSummaryIsCutAgainUnderTheSameFileName() {
    scenario
        .answer(new Result.Failed(Result.Cause.SUMMARY_TOO_LONG, "too long"))
        .add(chat(7, 4))
        .retry()
        .release();

    assertThat(scenario.last().range().toSeq()).isEqualTo(16);
    assertThat(scenario.effects(Effect.ArchiveSnapshot.class))
        .extracting(Effect.ArchiveSnapshot::stem)
        .containsExactly(scenario.last().stem(), scenario.last().stem());
  }

  @Test
  void anEarlierAttemptsSuccessAppliesOnceAndItsFailureNotAtAll() {
    String id = scenario.job().id();
    scenario.answer(OUTAGE).retry().apply(new Input.Finished(id, 1, OUTAGE));
    assertThat(scenario.job().waiting()).isFalse();

    scenario
        .apply(new Input.Finished(id, 1, Scenario.written("First.")))
        .apply(new Input.Finished(id, 2, Scenario.written("Second.")));

    assertThat(scenario.checkpoints())
        .extracting(checkpoint -> checkpoint.summary().text())
        .containsExactly("First.");
  }

  @Test
  void aResultForADeletedSessionIsDroppedEvenIfTheSameMessagesComeAgain() {
    String old = scenario.job().id();

    scenario
        .send(new Event.Delete())
        .add(chat(1, 6))
        .apply(new Input.Finished(old, 1, Scenario.written("Old.")));

    assertThat(scenario.context()).isEqualTo(chat(1, 6));
  }

  @Test
  void requestsThatComeDuringAJobAreAnsweredByIt() {
    scenario
        .send("one", new Event.Compact(true, null, null))
        .send("two", new Event.Compact(false, null, null))
        .release();

    assertThat(scenario.notices(Notice.Outcome.class))
        .extracting(Notice.Outcome::requestId, Notice.Outcome::jobId)
        .containsExactly(tuple("one", scenario.last().id()), tuple("two", scenario.last().id()));
  }

  @Test
  void aForcedRequestDoesNotWaitOutTheBackOff() {
    scenario.answer(OUTAGE).send("now", new Event.Compact(true, "billing", null)).release();

    assertThat(scenario.outcomes()).containsExactly("failed model_error", "compacted manual");
    assertThat(scenario.folds.get(1).focus()).isEqualTo("billing");
  }

  @Test
  void aBacklogLongerThanOneJobTakesSeveralCheckpoints() {
    Limits limits = new Limits(1 << 20, 4_000, 1 << 20);
    Scenario backlog =
        new Scenario(new Rules(Policy.DEFAULT, Map.of(), limits, Backoff.DEFAULT)).hold();

    backlog.add(user("Go.")).add(toolRounds(1, 200)).release();

    assertThat(backlog.context()).hasSizeLessThanOrEqualTo(50);
    assertThat(backlog.folds)
        .hasSizeGreaterThan(10)
        .allSatisfy(
            fold ->
                assertThat(
                        fold.messages().stream().mapToInt(message -> message.json().size()).sum())
                    .isLessThan(4_300));
  }

  @Test
  void overTwoHundredCyclesTheContextStaysLevelAndEveryCallShrinksIt() {
    Scenario greedy =
        Scenario.with()
            .answering(fold -> Scenario.written(words("All", (int) fold.budgetTokens() - 20)))
            .add(system("Work."));
    for (int turn = 1; greedy.checkpoints().size() < 200; turn++) {
      greedy.add(chat(turn, 1));
    }

    assertThat(greedy.folds).hasSize(200);
    assertThat(greedy.checkpoints())
        .allSatisfy(
            cycle ->
                assertThat(cycle.counts().tokensAfter()).isLessThan(cycle.counts().tokensBefore()));
    assertThat(greedy.last().counts().tokensAfter())
        .isEqualTo(greedy.checkpoints().get(19).counts().tokensAfter());
  }

  @Test
  void aRangeThatKeepsGivingBadSummariesIsTriedSeldomUntilItGrows() {
    Scenario failing =
        Scenario.with("message_threshold", 10)
            .answering(fold -> new Result.Failed(Result.Cause.EMPTY_SUMMARY, "empty"))
            .add(chat(1, 6));
    for (long end = failing.now + Duration.ofDays(1).toMillis(); failing.now < end; ) {
      failing.retry();
    }
    int calls = failing.folds.size();

    assertThat(calls).isBetween(24, 40);
    assertThat(failing.add(chat(7, 1)).retry().folds).hasSize(calls + 1);
  }

  @Test
  void aRequestWithAFocusStartsTheRunningJobAgainWithIt() {
    scenario.send("now", new Event.Compact(true, "billing", null)).release();

    assertThat(scenario.folds).extracting(Fold::focus).containsExactly("billing");
  }
}
