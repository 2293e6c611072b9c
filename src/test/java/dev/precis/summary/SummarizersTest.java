package dev.precis.summary;

import static dev.precis.summary.Folds.chat;
import static dev.precis.summary.Folds.failed;
import static dev.precis.summary.Folds.written;
import static dev.precis.summary.ModelSettings.Provider.OPENAI;
import static dev.precis.testing.ScriptedModelReply.error;
import static dev.precis.testing.ScriptedModelReply.summary;
import static dev.precis.testing.ScriptedModelReply.text;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.precis.session.Fold;
import dev.precis.session.Result;
import dev.precis.session.Result.Cause;
import dev.precis.testing.ScriptedModel;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Roles, fall-back, permits, and the pause that sessions share. */
class SummarizersTest {
  @AutoClose final ScriptedModel model = new ScriptedModel();
  private final AtomicLong now = new AtomicLong();
  private final Fold fold = chat().fold();
  private final Summarizer summarizer =
      new Summarizers(Map.of("quick", List.of(model.settings(OPENAI))), now::get);

  @Test
  void anUnknownRoleSaysWhatToAdd() {
    Result.Failed failed = failed(Summarizers.of(Map.of()).summarize(fold));

    assertThat(failed.cause()).isEqualTo(Cause.MISCONFIGURED);
    assertThat(failed.detail()).contains("quick", "models");
  }

  @Test
  void theNextModelOfTheRoleIsTriedAfterOneRepair() {
    model.always(text(""));

    Result.Written written = written(chat().by(model.settings(OPENAI), ModelSettings.EXTRACTIVE));

    assertThat(model.calls()).isEqualTo(2);
    assertThat(written.author().model()).isEqualTo("extractive");
  }

  @Test
  void aMisconfiguredStandInDoesNotDelayTheRetryOfTheFirstModel() {
    model.next(error(500), error(401));

    Result.Failed failed =
        failed(chat().by(model.settings(OPENAI), model.settings(ModelSettings.Provider.GEMINI)));

    assertThat(failed.cause()).isEqualTo(Cause.MODEL_ERROR);
    assertThat(failed.retryAfterMillis()).isZero();
    assertThat(failed.detail()).contains("openai/scripted: HTTP 500", "gemini/scripted: HTTP 401");
  }

  @Test
  void noMoreCallsThanMaxConcurrentAreInFlight() throws Exception {
    Summarizer narrow = Folds.summarizer(model.settings(OPENAI, ofMinutes(1), 3));
    model.always(summary().after(ofMillis(20))).hold();
    List<FutureTask<Result>> attempts =
        IntStream.range(0, 12).mapToObj(i -> started(narrow)).toList();
    awaitInFlight(3);

    model.release();

    for (FutureTask<Result> attempt : attempts) {
      written(attempt.get());
    }
    assertThat(model.peakInFlight()).isEqualTo(3);
    assertThat(narrow.concurrency("quick")).isEqualTo(3);
  }

  @Test
  void everyPermitHasAConnectionOfItsOwn() throws Exception {
    int permits = Integer.getInteger("permits", 200);
    Summarizer wide = Folds.summarizer(model.settings(OPENAI, ofMinutes(1), permits));
    model.hold();
    List<FutureTask<Result>> attempts =
        IntStream.range(0, permits).mapToObj(i -> started(wide)).toList();
    await().atMost(ofMinutes(1)).until(() -> model.inFlight() == permits);

    model.release();

    for (FutureTask<Result> attempt : attempts) {
      written(attempt.get());
    }
  }

  @Test
  void aModelThatNeverAnswersTimesOut() {
    model.hold();

    assertThat(failed(chat().by(model.settings(OPENAI, ofMillis(100), 1))).cause())
        .isEqualTo(Cause.TIMEOUT);
  }

  @Test
  void oneTransientErrorDoesNotBlockTheNextAttempt() {
    model.next(error(500), error(429));

    failed(summarizer.summarize(fold));
    failed(summarizer.summarize(fold));
    written(summarizer.summarize(fold));
  }

  @Test
  void aBadKeyCostsOneCallAMinuteUntilItIsMended() {
    model.next(error(401));

    for (int i = 0; i < 20; i++) {
      assertThat(failed(summarizer.summarize(fold)).cause()).isEqualTo(Cause.MISCONFIGURED);
    }
    assertThat(model.calls()).isOne();

    now.addAndGet(60_000);
    written(summarizer.summarize(fold));
  }

  @Test
  void retryAfterHoldsForEverySession() {
    model.next(error(429).header("Retry-After", "30"));
    failed(summarizer.summarize(fold));

    now.addAndGet(10_000);
    assertThat(failed(summarizer.summarize(fold)).retryAfterMillis()).isEqualTo(20_000);
    assertThat(model.calls()).isOne();

    now.addAndGet(20_000);
    written(summarizer.summarize(fold));
  }

  @Test
  void textsThatTheProviderRefusesPauseNobody() {
    model.always(error(403, "The input was flagged"));

    for (int call = 1; call <= 10; call++) {
      assertThat(failed(summarizer.summarize(fold)).cause()).isEqualTo(Cause.REFUSED);
      assertThat(model.calls()).isEqualTo(call);
    }
  }

  @Test
  void anOutageIsProbedByOneCallAtATimeAtGrowingIntervals() throws Exception {
    model.always(error(503));
    for (int i = 0; i < 20; i++) {
      failed(summarizer.summarize(fold));
    }
    assertThat(model.calls()).isEqualTo(Pause.FAILURES_OF_AN_OUTAGE);

    List<Long> waits = new ArrayList<>();
    for (int i = 0; i < 7; i++) {
      now.addAndGet(60_000);
      waits.add(failed(summarizer.summarize(fold)).retryAfterMillis() / 1_000);
    }
    assertThat(waits).containsExactly(2L, 4L, 8L, 16L, 32L, 60L, 60L);

    now.addAndGet(60_000);
    model.always(summary()).hold();
    FutureTask<Result> probe = started(summarizer);
    awaitInFlight(1);
    assertThat(failed(summarizer.summarize(fold)).detail()).contains("not called");
    model.release();
    written(probe.get());
    written(summarizer.summarize(fold));
  }

  private FutureTask<Result> started(Summarizer by) {
    FutureTask<Result> attempt = new FutureTask<>(() -> by.summarize(fold));
    new Thread(attempt).start();
    return attempt;
  }

  private void awaitInFlight(int calls) {
    await().pollInterval(ofMillis(5)).until(() -> model.inFlight() == calls);
  }
}
