package dev.precis.http;

import static dev.precis.testing.Http.session;

import dev.precis.summary.ModelSettings;
import dev.precis.summary.Summarizer;
import dev.precis.summary.Summarizers;
import dev.precis.testing.Http;
import dev.precis.testing.ScriptedModel;
import dev.precis.testing.ScriptedModelReply;
import dev.precis.testing.Stack;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** A service and a scripted model for each class of tests, and a new session for each test. */
abstract class WithRunningApi {
  static ScriptedModel model;
  static Stack stack;
  static Http api;

  final String id = UUID.randomUUID().toString();
  final String path = session(id);

  @BeforeAll
  static void start(@TempDir Path folder) {
    model = new ScriptedModel();
    Summarizer summarizer =
        Summarizers.of(
            Map.of(
                "quick", List.of(model.settings(ModelSettings.Provider.OPENAI)),
                "plain", List.of(model.settings(ModelSettings.Provider.EXTRACTIVE))));
    stack =
        Stack.start(
            folder,
            summarizer,
            "models.plain.provider=extractive",
            "profiles.plain.model_role=plain",
            "profiles.quick.model_role=quick",
            "profiles.tight.message_threshold=10");
    api = new Http(stack.instance().url());
  }

  @AfterEach
  void mendTheModel() {
    model.always(ScriptedModelReply.summary()).release();
  }

  @AfterAll
  static void stop() {
    stack.close();
    model.close();
  }
}
