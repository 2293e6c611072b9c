package dev.precis.summary;

import static dev.precis.summary.Folds.chat;
import static dev.precis.summary.Folds.failed;
import static dev.precis.summary.Folds.written;
import static dev.precis.testing.ScriptedModelReply.dropped;
import static dev.precis.testing.ScriptedModelReply.error;
import static dev.precis.testing.ScriptedModelReply.raw;
import static dev.precis.testing.ScriptedModelReply.summary;
import static dev.precis.testing.ScriptedModelReply.text;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.precis.session.Author;
import dev.precis.session.Result;
import dev.precis.session.Result.Cause;
import dev.precis.testing.ScriptedModel;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** What holds for every provider. */
@ParameterizedClass
@EnumSource(names = "EXTRACTIVE", mode = EnumSource.Mode.EXCLUDE)
class ProviderContractTest {
  @Parameter ModelSettings.Provider provider;
  @AutoClose final ScriptedModel model = new ScriptedModel();

  private Result summarize() {
    return chat().by(model.settings(provider));
  }

  @Test
  void oneCallGivesASummaryWithItsAuthorAndUsage() {
    Result.Written written = written(summarize());

    assertThat(model.calls()).isOne();
    ScriptedModel.Request request = model.requests().get(0);
    assertThat(written.summary().text()).isEqualTo(ScriptedModel.SUMMARY);
    assertThat(written.author())
        .isEqualTo(
            new Author(
                provider.label() + "/scripted",
                request.prompt().length() / 4,
                ScriptedModel.SUMMARY.length() / 4));
    assertThat(request.provider()).isEqualTo(provider);
    assertThat(request.prompt()).contains("## Next steps", "plan the garden");
    assertThat(request.body().toString()).contains(":4096").doesNotContain("temperature");
    assertThat(request.headers().values().toString()).contains(ScriptedModel.KEY);
    assertThat(request.path()).doesNotContain(ScriptedModel.KEY);
  }

  @Test
  void textThatJsonMustEscapeArrivesAsItWas() {
    String text = "\"C:\\new\"\t\u001B é 中 😀 " + Transport.MATERIAL;

    written(chat().then(Folds.user(text + " \uD83D")).by(model.settings(provider)));

    assertThat(model.requests().get(0).prompt()).contains(text + " \uFFFD");
  }

  @Test
  void withNoKeyNoneIsSent() {
    written(
        chat()
            .by(
                new ModelSettings(
                    provider, "m", model.url() + "/", null, 32_000, 999, ofMinutes(1), 1)));

    assertThat(model.requests().get(0).headers().keySet())
        .doesNotContain("Authorization", "X-api-key", "X-goog-api-key");
  }

  @Test
  void aServerErrorADroppedConnectionAndNonsenseEachCostOneCall() {
    model.next(error(500), dropped(), raw(200, "<html>Welcome</html>"), raw(200, "{}"));

    for (int call = 1; call <= 4; call++) {
      assertThat(failed(summarize()).cause()).isEqualTo(Cause.MODEL_ERROR);
      assertThat(model.calls()).isEqualTo(call);
    }
  }

  @Test
  void aRateLimitPassesOnTheWaitThatWasAskedFor() {
    model.next(error(429).header("Retry-After", "7"));

    Result.Failed failed = failed(summarize());

    assertThat(failed.cause()).isEqualTo(Cause.RATE_LIMITED);
    assertThat(failed.retryAfterMillis()).isEqualTo(7_000);
  }

  @Test
  void aBadKeyIsSaidPlainlyWithoutTheKeyOrTheMessages() {
    model.script(
        request -> error(401, "Bad key " + ScriptedModel.KEY + " for " + request.prompt()));

    Result.Failed failed = failed(summarize());

    assertThat(failed.cause()).isEqualTo(Cause.MISCONFIGURED);
    assertThat(failed.detail()).contains("api_key_env").doesNotContain(ScriptedModel.KEY, "garden");
  }

  @Test
  void aKeyThatNoHeaderCanHoldIsNotQuoted() {
    ModelSettings settings =
        new ModelSettings(provider, "m", model.url(), "two\nlines", 32_000, 999, ofMinutes(1), 1);

    Result.Failed failed = failed(chat().by(settings));

    assertThat(failed.cause()).isEqualTo(Cause.MISCONFIGURED);
    assertThat(failed.detail()).doesNotContain("lines");
  }

  @Test
  void aRedirectIsNotFollowed() {
    try (ScriptedModel other = new ScriptedModel()) {
      model.script(request -> error(307).header("Location", other.url() + request.path()));

      assertThat(failed(summarize()).cause()).isEqualTo(Cause.MISCONFIGURED);
      assertThat(other.calls()).isZero();
    }
  }

  @Test
  void aReplyCutOffAtTheOutputLimitFailsAfterOneRepair() {
    model.always(summary().cutOff());

    assertThat(failed(summarize()).cause()).isEqualTo(Cause.UNFINISHED_SUMMARY);
    assertThat(model.calls()).isEqualTo(2);
  }

  @Test
  void reasoningThatEatsTheOutputLimitSaysWhatToRaise() {
    model.always(text("").cutOff());

    assertThat(failed(summarize()).detail()).contains("reasoning", "max_tokens");
  }

  @Test
  void anEmptyReplyFails() {
    model.always(text(""));

    assertThat(failed(summarize()).cause()).isEqualTo(Cause.EMPTY_SUMMARY);
  }

  @Test
  void aReplyWithNoFinishReasonOrNoUsageIsJudgedByItsText() {
    model.next(summary().finish(""), summary().inputTokens(-1), summary().inputTokens(0));

    for (int call = 1; call <= 3; call++) {
      written(summarize());
      assertThat(model.calls()).isEqualTo(call);
    }
  }

  @Test
  void theTimeOutCoversABodyThatDrips() {
    model.always(summary().dripping(ofMillis(50)));

    assertThat(failed(chat().by(model.settings(provider, ofMillis(200), 1))).cause())
        .isEqualTo(Cause.TIMEOUT);
  }

  @Test
  void anInterruptEndsACallThatIsNeverAnswered() throws Exception {
    model.hold();
    FutureTask<Boolean> attempt =
        new FutureTask<>(() -> summarize() instanceof Result.Failed && Thread.interrupted());
    Thread worker = new Thread(attempt);
    worker.start();
    await().pollInterval(ofMillis(5)).until(() -> model.inFlight() == 1);

    worker.interrupt();

    assertThat(attempt.get()).isTrue();
  }
}
