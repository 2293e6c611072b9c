package dev.precis.config;

import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.precis.archive.ArchiveLocation;
import dev.precis.http.HttpSettings;
import dev.precis.session.Policy;
import dev.precis.session.Rules;
import dev.precis.summary.ModelSettings;
import dev.precis.wire.Topics;
import dev.precis.wire.WireSettings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  @TempDir Path folder;

  @Test
  void nothingGivenMeansTheDefaults() {
    Settings settings = set();

    assertThat(settings.service().rules()).isEqualTo(Rules.of(Policy.DEFAULT));
    assertThat(settings.service().topics()).isEqualTo(Topics.DEFAULT);
    assertThat(settings.wire()).isEqualTo(WireSettings.JSON);
    assertThat(settings.archive()).isEmpty();
    assertThat(settings.http()).isEqualTo(new HttpSettings("127.0.0.1", 8080, null));
  }

  @Test
  void eachLayerWinsOverThoseBeforeIt() throws IOException {
    Settings settings =
        Settings.load(
            Map.of("compaction.message_threshold", "1", "compaction.token_threshold", "1"),
            file("compaction: {token_threshold: 2, turn_threshold: 2, context_window: 2}"),
            Map.of(
                "PRECIS_COMPACTION_TURN_THRESHOLD", "3", "PRECIS_COMPACTION_PROTECT_RECENT", "3"),
            List.of("nexus.memory.compaction.protect_recent=4", "compaction.context_window="));

    assertThat(policy(settings))
        .extracting(
            Policy::messageThreshold,
            Policy::tokenThreshold,
            Policy::turnThreshold,
            Policy::protectRecent,
            Policy::contextWindow)
        .containsExactly(1, 2, 3, 4, null);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "compaction:\n  strategy: token_estimate\n  token_threshold: 9000\n",
        "nexus.memory.compaction:\n  strategy: token_estimate\n  token_threshold: 9000\n",
        "nexus:\n memory:\n  compaction: {strategy: token_estimate, token_threshold: 9000}",
        "compaction.strategy: token_estimate\ncompaction.token_threshold: '9000'",
        "\uFEFF---\r\nCompaction:\r\n\r\n  STRATEGY: Token_Estimate \r\n  token_threshold: 9_000\r\n---\r\n",
        "x-base: &b {strategy: token_estimate, token_threshold: 1}\ncompaction: {<<: *b, token_threshold: 9000.0}",
        "{\n\t\"compaction\": {\n\t\t\"strategy\":\"token_estimate\",\n\t\t\"token_threshold\":9e3\n\t}\n}",
        "models:\nkafka: {}\nprofiles: []\narchive: {s3: }\ncompaction: {strategy: token_estimate, token_threshold: 9000, prompt: }"
      })
  void aFileMeansTheSameHoweverItIsSaved(String text) throws IOException {
    Rules clean =
        set("compaction.strategy=token_estimate", "compaction.token_threshold=9000")
            .service()
            .rules();

    assertThat(clean.policy().tokenThreshold()).isEqualTo(9000);
    assertThat(load(text).service().rules()).isEqualTo(clean);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "\n", "# nothing yet\n", "---\n", "{}", "compaction:\n"})
  void anEmptyFileChangesNothing(String text) throws IOException {
    assertThat(load(text).service()).isEqualTo(set().service());
  }

  @Test
  void aProfileOverridesTheMainBlockAndInheritsTheRest() throws IOException {
    Files.writeString(folder.resolve("p.txt"), "Résumé,\r\nplease", UTF_16);
    Path file =
        file(
            """
            compaction: {protect_recent: 7, prompt: inline, prompt_file: p.txt}
            profiles:
              Long-Runs: {message_threshold: 200}
              v1.2: {prompt: its own}
              plain:
            """);

    Rules rules =
        Settings.load(Map.of(), file, Map.of("PRECIS_PROFILES_LONG_RUNS_PERSIST", "no"), List.of())
            .service()
            .rules();

    assertThat(rules.profiles()).containsOnlyKeys("Long-Runs", "v1.2", "plain");
    assertThat(rules.policyOf("Long-Runs"))
        .extracting(
            Policy::messageThreshold, Policy::protectRecent, Policy::persist, Policy::prompt)
        .containsExactly(200, 7, false, "Résumé,\nplease");
    assertThat(rules.policyOf("v1.2").prompt()).isEqualTo("its own");
    assertThat(rules.policyOf("plain")).isEqualTo(rules.policy());
  }

  @ParameterizedTest
  @CsvSource({"500ms,500", "120s,120000", "2m,120000", "1.5 H,5400000", "2 minutes,120000"})
  void aDurationHasAUnit(String text, long millis) {
    assertThat(set("archive.flush_interval=" + text).service().flushInterval())
        .isEqualTo(Duration.ofMillis(millis));
  }

  @ParameterizedTest
  @CsvSource({"4MiB,4194304", "4 mb,4000000", "1.5KiB,1536", "65_536,65536"})
  void aSizeMayHaveOne(String text, long bytes) {
    assertThat(set("limits.max_job_bytes=" + text).service().rules().limits().maxJobBytes())
        .isEqualTo(bytes);
  }

  @Test
  void kafkaTakesAnySettingAndKeepsItsSpelling() throws IOException {
    Path file =
        file(
            """
            kafka:
              bootstrap: {servers: [a:1, b:2]}
              ssl.key.password: 007
              ssl.endpoint.identification.algorithm: ""
            """);

    assertThat(
            Settings.load(
                    Map.of(),
                    file,
                    Map.of("PRECIS_KAFKA_MY_A__B___C", "no"),
                    List.of("kafka.x=a=b"))
                .service()
                .kafka())
        .isEqualTo(
            Map.of(
                "bootstrap.servers", "a:1,b:2",
                "ssl.key.password", "007",
                "ssl.endpoint.identification.algorithm", "",
                "my.a_b-c", "no",
                "x", "a=b"));
  }

  @Test
  void theRegistryAndTheArchiveGetTheirSettings() throws IOException {
    Path file =
        file(
            """
            schema_registry:
              {url: "https://registry", username: u, truststore: ca.pem, properties: {a.b: c}}
            archive: {url: files, sink: external, s3: {path_style: true, encryption: aes256}}
            """);
    Map<String, String> environment =
        Map.of("PRECIS_SCHEMA_REGISTRY_PASSWORD", "p", "PRECIS_ARCHIVE_S3_REGION", "r");

    Settings settings = Settings.load(Map.of(), file, environment, List.of());

    WireSettings.Store trusted = new WireSettings.Store(folder.resolve("ca.pem"), null);
    assertThat(settings.wire().registry())
        .isEqualTo(new WireSettings.Registry("https://registry", "u", "p", null, trusted, null));
    assertThat(settings.wire().serdeProperties()).isEqualTo(Map.of("a.b", "c"));
    assertThat(settings.sink()).isEqualTo(Settings.Sink.EXTERNAL);
    assertThat(settings.archive())
        .contains(
            new ArchiveLocation(
                folder.resolve("files").toString(),
                new ArchiveLocation.S3(null, "r", true, null, null, "AES256", null)));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "a"})
  void aLongPromptMayHaveAnEmojiAnywhere(String start) throws IOException {
    String prompt = start + "😀".repeat(3_000);

    assertThat(policy(load("compaction.prompt: " + prompt)).prompt()).isEqualTo(prompt);
  }

  @Test
  void aTildeIsTheHomeFolder() {
    assertThat(set("archive.url=~/files").archive())
        .contains(ArchiveLocation.of(System.getProperty("user.home") + "/files"));
  }

  @Test
  void anUnknownVariableOnlyWarnsAndThoseThatHoldSecretsAreKnown() {
    Settings settings =
        with(
            Map.of("PRECIS_COMPACTON_PERSIST", "no", "PRECIS_TOKEN", "t", "PRECIS_KEY", "k"),
            "models.quick.api_key_env=PRECIS_KEY");

    assertThat(settings.warnings())
        .singleElement()
        .asString()
        .contains("PRECIS_COMPACTON_PERSIST", "PRECIS_COMPACTION_PERSIST");
    assertThat(settings.http().token()).isEqualTo("t");
  }

  @Test
  void aRoleIsAListThatEveryLayerCanReach() throws IOException {
    Path file = file("models:\n  quick:\n  - {model: a}\n  - {provider: anthropic, model: b}");
    Map<String, String> environment =
        Map.of(
            "OPENAI_API_KEY",
            "k1",
            "ANTHROPIC_API_KEY",
            "k2\n",
            "PRECIS_MODELS_QUICK_1_MAX_TOKENS",
            "9");

    List<ModelSettings> quick =
        Settings.load(Map.of(), file, environment, List.of("models.quick.2.provider=extractive"))
            .models()
            .get("quick");

    assertThat(quick)
        .extracting(ModelSettings::name)
        .containsExactly("openai/a", "anthropic/b", "extractive");
    assertThat(quick).extracting(ModelSettings::apiKey).containsExactly("k1", "k2", null);
    assertThat(quick).extracting(ModelSettings::maxTokens).containsExactly(4096, 9, 4096);
  }

  @Test
  void theProvidersKeyIsNotSentToAnotherServer() {
    Settings settings =
        with(
            Map.of("OPENAI_API_KEY", "k"),
            "models.quick.model=m",
            "models.quick.base_url=http://127.0.0.1:1");

    assertThat(settings.models().get("quick").get(0).apiKey()).isNull();
  }

  @Test
  void aMissingKeyMattersOnlyWhenItsRoleIsUsed() {
    Settings needed = set("models.quick.model=m");
    Settings spare = set("models.quick.provider=extractive", "models.spare.model=m");

    assertThatThrownBy(needed::models).hasMessageContaining("OPENAI_API_KEY is not set");
    assertThat(spare.models()).containsOnlyKeys("quick");
  }

  @Test
  void extractiveStandsInOnlyWhenAskedToAndNoModelIsDefined() {
    assertThat(set("profiles.p.model_role=deep").modelsOrExtractive())
        .containsOnlyKeys("quick", "deep")
        .containsEntry("deep", List.of(ModelSettings.EXTRACTIVE));
    assertThatThrownBy(set()::models)
        .hasMessageContaining("--set models.quick.provider=extractive");
    assertThatThrownBy(set("models.quik.provider=extractive")::modelsOrExtractive)
        .hasMessageContaining("define only quik");
  }

  private static Policy policy(Settings settings) {
    return settings.service().rules().policy();
  }

  private static Settings set(String... assignments) {
    return with(Map.of(), assignments);
  }

  private static Settings with(Map<String, String> environment, String... assignments) {
    return Settings.load(Map.of(), null, environment, List.of(assignments));
  }

  private Settings load(String text) throws IOException {
    return Settings.load(Map.of(), file(text), Map.of(), List.of());
  }

  private Path file(String text) throws IOException {
    return Files.writeString(folder.resolve("precis.yaml"), text);
  }

  @Test
  void aSlipInOneOfKafkasNamesIsRefusedAndAPluginsOwnNameIsNot() {
    assertThatThrownBy(
            () ->
                Settings.load(
                    Map.of(), null, Map.of(), List.of("kafka.bootstrap.server=there:9092")))
        .hasMessageContaining("did you mean bootstrap.servers?");
    assertThat(
            Settings.load(
                    Map.of(),
                    null,
                    Map.of(),
                    List.of("kafka.producer.linger.ms=5", "kafka.vault.role=agents"))
                .service()
                .kafka())
        .containsKeys("producer.linger.ms", "vault.role");
  }

  @Test
  void settingAPassedOnKeyToNothingTakesItBackWhileAnEmptyVariableIsPassedOn() throws IOException {
    Path file =
        file(
            """
            kafka: {client.rack: a, linger.ms: 5}
            schema_registry: {url: "http://127.0.0.1:1", properties: {a.b: c}}
            """);

    Settings settings =
        Settings.load(
            Map.of(),
            file,
            Map.of("PRECIS_KAFKA_SSL_ENDPOINT_IDENTIFICATION_ALGORITHM", ""),
            List.of("kafka.linger.ms=", "kafka.acks=", "schema_registry.properties.a.b="));

    assertThat(settings.service().kafka())
        .isEqualTo(Map.of("client.rack", "a", "ssl.endpoint.identification.algorithm", ""));
    assertThat(settings.wire().serdeProperties()).isEmpty();
  }
}
