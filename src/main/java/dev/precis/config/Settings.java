package dev.precis.config;

import static java.util.stream.Collectors.toUnmodifiableMap;

import dev.precis.archive.ArchiveLocation;
import dev.precis.http.HttpSettings;
import dev.precis.message.BadInputException;
import dev.precis.message.Labelled;
import dev.precis.session.Policy;
import dev.precis.summary.ModelSettings;
import dev.precis.topology.ServiceSettings;
import dev.precis.topology.StoreMemory;
import dev.precis.wire.WireSettings;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Every setting, checked. Only what a model needs is left until a command asks for the models. */
public final class Settings {
  /** Who runs the connector that writes the archive. */
  public enum Sink implements Labelled {
    HOSTED,
    EXTERNAL
  }

  private final ServiceSettings service;
  private final WireSettings wire;
  private final ModelsSection models;
  private final Optional<ArchiveLocation> archive;
  private final Sink sink;
  private final HttpSettings http;
  private final List<String> warnings;

  private Settings(Values values, Map<String, String> environment, List<String> unknownVariables) {
    values.givenIn(KafkaSection.CLIENTS).forEach(KafkaNames::check);
    Map<String, String> kafka = new HashMap<>(values.passedOn(KafkaSection.CLIENTS));
    Values.Block limits = values.in(RulesSection.LIMITS);
    if (limits.given(RulesSection.STORE_MEMORY).isPresent()) {
      kafka.put(StoreMemory.BYTES, limits.get(RulesSection.STORE_MEMORY).toString());
    }
    this.service =
        new ServiceSettings(
            RulesSection.read(values),
            KafkaSection.topics(values),
            values.in(KafkaSection.TOPICS).get(KafkaSection.PARTITIONS),
            Map.copyOf(kafka),
            values.in(ArchiveSection.SECTION).get(ArchiveSection.FLUSH_INTERVAL));
    this.wire = RegistrySection.read(values);
    this.models = new ModelsSection(values, environment);
    this.archive = ArchiveSection.location(values);
    this.sink = values.in(ArchiveSection.SECTION).get(ArchiveSection.SINK);
    this.http = HttpSection.read(values, environment);
    this.warnings =
        unknownVariables.stream()
            .filter(name -> !name.equals(HttpSection.DEFAULT_TOKEN_ENV))
            .filter(name -> !values.variablesNamed().contains(name))
            .map(Variables::warning)
            .toList();
  }

  /**
   * Reads the layers, each of which wins over those before it.
   *
   * @param commandDefaults a command's own defaults, by dotted key
   * @param assignments each {@code key=value}
   * @throws BadInputException naming the place and the cause, and never a secret
   */
  public static Settings load(
      Map<String, String> commandDefaults,
      @Nullable Path file,
      Map<String, String> environment,
      List<String> assignments) {
    Values values = new Values();
    commandDefaults.forEach((key, text) -> values.put(given(key, text, "the command line")));
    if (file != null) {
      SettingsFile.read(file).forEach(values::put);
    }
    List<String> unknownVariables = Variables.read(environment, values);
    assignments.forEach(assignment -> values.put(assigned(assignment)));
    return new Settings(values, environment, unknownVariables);
  }

  public ServiceSettings service() {
    return service;
  }

  public WireSettings wire() {
    return wire;
  }

  /**
   * The models of each role that a policy names.
   *
   * @throws BadInputException if such a role is not defined, or lacks its model's name or key
   */
  public Map<String, List<ModelSettings>> models() {
    return forEachRoleInUse(models::of);
  }

  /** As {@link #models}, but with no models defined at all, every role is {@code extractive}. */
  public Map<String, List<ModelSettings>> modelsOrExtractive() {
    return models.isEmpty()
        ? forEachRoleInUse(role -> List.of(ModelSettings.EXTRACTIVE))
        : models();
  }

  public Optional<ArchiveLocation> archive() {
    return archive;
  }

  public Sink sink() {
    return sink;
  }

  public HttpSettings http() {
    return http;
  }

  /** What the user should be told, a line each, though the settings can be used. */
  public List<String> warnings() {
    return warnings;
  }

  private Map<String, List<ModelSettings>> forEachRoleInUse(
      Function<String, List<ModelSettings>> modelsOf) {
    return service
        .rules()
        .policies()
        .map(Policy::modelRole)
        .distinct()
        .collect(toUnmodifiableMap(role -> role, modelsOf));
  }

  private static Given assigned(String assignment) {
    int equals = assignment.indexOf('=');
    String key = assignment.substring(0, Math.max(equals, 0)).strip();
    if (key.isEmpty() || key.contains(":")) {
      throw new BadInputException("--set takes key=value, as in compaction.protect_recent=6");
    }
    return given(key, assignment.substring(equals + 1), Given.SET);
  }

  private static Given given(String key, String text, String place) {
    try {
      return new Given(Keys.of(key), text, place, Path.of(""));
    } catch (BadInputException unknown) {
      throw unknown.at(place);
    }
  }
}
